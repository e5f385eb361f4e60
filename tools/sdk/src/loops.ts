// orcr.loop.
import { dirname, join, resolve } from "node:path";
import type { LoopInfo, LoopLogLine, LoopRun } from "./generated.ts";
import type { Answer, Params, Session } from "./session.ts";

export interface LoopCreateOptions extends Pick<Params<"loop.create">, "cron" | "timeout" | "cwd" | "tz" | "env"> {
  name: string;
  command: string[];
  onceAt?: string;
  maxConcurrency?: number;
  overlap?: "queue" | "skip";
}

export interface LoopRuns {
  start(name: string): Promise<LoopRun & { runId: string; dataDir: string }>;
  stop(name: string, options?: { runId?: string }): Answer<"loop.run.stop">;
  ls(name: string, options?: Omit<Params<"loop.run.ls">, "name">): Promise<LoopRun[]>;
}

export interface Loops {
  create(options: LoopCreateOptions): Promise<LoopInfo>;
  pause(name: string): Answer<"loop.pause">;
  resume(name: string): Answer<"loop.resume">;
  rm(name: string, options?: { killActive?: boolean }): Answer<"loop.rm">;
  ls(options?: Params<"loop.ls">): Promise<LoopInfo[]>;
  logs(name: string, options?: Pick<Params<"loop.logs">, "run" | "source" | "tail">): Promise<LoopLogLine[]>;
  run: LoopRuns;
}

export function loopsOf(session: Session): Loops {
  return {
    async create({ onceAt, maxConcurrency, cwd = ".", env, ...rest }) {
      const { loop } = await session.call("loop.create", {
        tz: Intl.DateTimeFormat().resolvedOptions().timeZone,
        ...rest,
        once_at: onceAt,
        max_concurrency: maxConcurrency,
        cwd: resolve(cwd),
        env: { PATH: process.env.PATH ?? "", ...env },
      });
      return loop;
    },
    pause: (name) => session.call("loop.pause", { names: [name] }),
    resume: (name) => session.call("loop.resume", { names: [name] }),
    rm: (name, options) => session.call("loop.rm", { names: [name], kill_active: options?.killActive }),
    ls: async (options = {}) => (await session.call("loop.ls", options)).loops,
    logs: async (name, options) => (await session.call("loop.logs", { name, ...options })).lines,
    run: {
      async start(name) {
        const { run } = await session.call("loop.run.start", { name });
        return { ...run, runId: run.run_id, dataDir: join(dirname(session.transport.path()), "data", run.path) };
      },
      stop: (name, options) => session.call("loop.run.stop", { name, run: options?.runId }),
      ls: async (name, options) => (await session.call("loop.run.ls", { name, ...options })).runs,
    },
  };
}
