// Gives one agent the output of a failing command, until it passes or five rounds are spent.
// usage: npx tsx fix-until-green.ts COMMAND...
import { spawnSync } from "node:child_process";
import { orcr } from "@orcr/sdk";

const [program, ...words] = process.argv.slice(2);
const test = (): { status: number | null; stdout: string; stderr: string } => spawnSync(program, words, { encoding: "utf8" });

const fixer = await orcr.agent.run({ name: "fixer_{rand}", timeout: "1h" });
try {
  let result = test();
  for (let round = 1; result.status !== 0 && round <= 5; round++) {
    const output = (result.stdout + result.stderr).slice(-20_000);
    await fixer.send(`\`${[program, ...words].join(" ")}\` fails. Fix the cause, not the test.\n\n${output}`, { wait: true });
    result = test();
  }
  console.log(result.status === 0 ? "green" : "still red");
  process.exitCode = result.status === 0 ? 0 : 1;
} finally {
  await fixer.kill();
}
