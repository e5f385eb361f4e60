// What a program does with the SDK, run by test_sdk.py with the scripted provider `sh`.
import assert from "node:assert/strict";
import { InvalidRequest, NotFound, orcr, Pattern, resolveCreate, StateConflict } from "@orcr/sdk";

assert.equal(await orcr.ask({ name: "once", prompt: "echo $PWD" }), process.cwd() + "\n");
assert.equal(orcr.context.fromEnv().kind, "root");
assert.ok(Pattern.compile("a/**").matches("a/b/c") && !Pattern.compile("a/*").matches("a"));
assert.match(resolveCreate("s", { name: "x{rand}" }), /^s\/x[a-z0-9]{5}$/);
await assert.rejects(orcr.agent.wait(), (error) => error instanceof InvalidRequest && error.details.reason === "no_scope");
await assert.rejects(orcr.agent.kill("nobody"), NotFound);

const watch = await orcr.watch({ pattern: "team/**" });
const failing = orcr.scope("team", async () => {
  const agent = await orcr.scope("inner", () => orcr.agent.run({ name: "a", prompt: "echo one" }));
  assert.equal(agent.path, "team/inner/a");
  assert.ok((await orcr.agent.wait()).all_ok);
  await agent.send("echo two");
  await agent.wait({ timeout: "1m" });
  assert.equal(await agent.lastResponse(), "two\n");
  assert.equal((await agent.logs({ tail: 3 })).length, 3);
  const lease = await orcr.agent.prepareAttach("inner/a");
  assert.ok((await lease.heartbeat()).ok && (await lease.release()).released);
  await orcr.agent.run({ path: "inner/a" });
}, { killOnThrow: true });
await assert.rejects(failing, StateConflict);
assert.deepEqual(await orcr.agent.ls(), []);

const kinds: string[] = [];
for await (const event of watch) {
  if (kinds.push(event.kind) && event.kind === "agent.ended") break;
}
assert.equal(kinds[0], "agent.created");

const brief = await orcr.agent.run({ name: "brief", prompt: "echo bye", gc: "immediate" });
const texts: string[] = [];
for await (const entry of brief.followLogs()) texts.push(entry.text);
assert.deepEqual(texts, ["echo bye", "bye\n"]);

await orcr.loop.create({ name: "n", cron: "@yearly", command: ["sleep", "600"] });
const run = await orcr.loop.run.start("n");
assert.equal((await orcr.loop.run.stop("n", { runId: run.runId })).stopped[0].status, "stopped");
assert.equal((await orcr.gen.loopRunLs({ name: "n", all: true })).runs.length, 1);

const project = await orcr.project();
const task = await project.task.create({ title: "From the SDK" });
assert.deepEqual((await project.task.ready()).map(({ id }) => id), [task.id]);
assert.equal((await project.work(task.id, { agent: "bot" })).outcome, "landed");
