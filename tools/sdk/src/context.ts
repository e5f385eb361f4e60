// Whether this process is an agent, a loop's run, or neither.
import { loopNameFrom, scopeOfAgent } from "./paths.ts";

export interface LoopMembership {
  name: string;
  runId: string;
  path: string;
  dataDir: string;
}

export interface OrcrContext {
  kind: "agent" | "loopRun" | "root";
  id?: string;
  path?: string;
  scope?: string;
  dataDir?: string;
  parent?: { id: string; path: string };
  loop?: LoopMembership;
}

export function fromEnv(env: NodeJS.ProcessEnv = process.env): OrcrContext {
  const { ORCR_ID: id, ORCR_PATH: path, ORCR_AGENT_DATA_DIR: dataDir, ORCR_LOOP_DATA_DIR: loopDir } = env;
  if (!id || !path) return { kind: "root" };
  const name = loopNameFrom(path);
  const runId = path.split("/")[1];
  const loop = loopDir ? { name, runId, path: `${name}/${runId}`, dataDir: loopDir } : undefined;
  if (!dataDir && loop) return { kind: "loopRun", id, path, scope: path, dataDir: `${loop.dataDir}/${runId}`, loop };
  const parent = env.ORCR_PARENT_ID ? { id: env.ORCR_PARENT_ID, path: env.ORCR_PARENT_PATH ?? "" } : undefined;
  return { kind: "agent", id, path, scope: scopeOfAgent(path) || undefined, dataDir, parent, loop };
}
