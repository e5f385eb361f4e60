// Run by hand, this schedules itself for 03:00 each night. Run by that loop, it works off the backlog.
// usage: npx tsx nightly.ts     in a repository that has an orcr.json
import { orcr } from "@orcr/sdk";

if (orcr.context.fromEnv().kind === "loopRun") {
  const swarm = await (await orcr.project()).swarm.start({ until_done: true });
  const { landed, blocked } = await swarm.wait();
  console.log(`landed ${String(landed.length)}, set aside ${String(blocked.length)}`);
} else {
  const command = [process.execPath, ...process.execArgv, process.argv[1]];
  const loop = await orcr.loop.create({ name: "nightly", cron: "0 3 * * *", overlap: "skip", timeout: "6h", command });
  console.log(`${loop.cadence_text}; to cancel: ${loop.cancel}`);
}
