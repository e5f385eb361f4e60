// orcr.agent, and the handles that it gives.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import type { Agent, AgentRunParams, AttachLease, LogEntry } from "./generated.ts";
import { nameOf, resolveCreate, type Naming } from "./paths.ts";
import type { Answer, Params, Session } from "./session.ts";

export interface SpawnOptions extends Naming, Pick<AgentRunParams, "prompt" | "agent" | "model" | "effort" | "cwd" | "timeout" | "permissions" | "trust" | "resume"> {
  allowTools?: string[];
}
export type RunOptions = SpawnOptions & { gc?: "auto" | "immediate" | "never" };
export type WaitOptions = Pick<Params<"agent.wait">, "timeout" | "any">;
export type LogsOptions = Pick<Params<"agent.logs">, "tail">;
export type KillOptions = Pick<Params<"agent.kill">, "force">;
export type SendOptions = Pick<Params<"agent.send">, "queue" | "interrupt" | "wait">;
export type LsOptions = Pick<Params<"agent.ls">, "pattern" | "agent" | "status" | "managed" | "unmanaged" | "all">;

export const ownEnvironment = (): Record<string, string> => process.env as Record<string, string>;

export function spawnParams(session: Session, { name, path, cwd, allowTools, ...rest }: RunOptions): AgentRunParams {
  return {
    ...rest,
    path: "/" + resolveCreate(session.scope(), { name, path }),
    cwd: rest.resume && cwd === undefined ? undefined : resolve(cwd ?? "."),
    allow_tools: allowTools,
    env: ownEnvironment(),
  };
}

export class AgentHandle {
  readonly uuid: string;
  readonly path: string;
  readonly name: string;
  readonly dataDir: string;
  readonly #session: Session;

  constructor(session: Session, agent: Agent) {
    this.#session = session;
    this.uuid = agent.uuid;
    this.path = agent.path;
    this.name = nameOf(agent.path);
    this.dataDir = agent.data_dir;
  }

  wait(options: WaitOptions = {}): Answer<"agent.wait"> {
    return this.#session.call("agent.wait", { targets: [this.uuid], ...options });
  }

  send(prompt: string, options: SendOptions = {}): Answer<"agent.send"> {
    return this.#session.call("agent.send", { target: this.uuid, prompt, ...options });
  }

  answer(answer: string | { allow: boolean }): Answer<"agent.answer"> {
    return this.#session.call("agent.answer", { target: this.uuid, ...(typeof answer === "string" ? { text: answer } : answer) });
  }

  async logs(options: LogsOptions = {}): Promise<LogEntry[]> {
    let page = await this.#session.call("agent.logs", { target: this.uuid, ...options });
    let entries = page.entries ?? [];
    while (page.more) {
      page = await this.#session.call("agent.logs", { target: this.uuid, after: page.cursor });
      entries = entries.concat(page.entries ?? []);
    }
    return entries;
  }

  /** Each entry as it is written, until the agent has ended. Nothing polls, so `intervalMs` has no effect. */
  followLogs(options?: { intervalMs?: number }): AsyncGenerator<LogEntry>;
  async *followLogs(): AsyncGenerator<LogEntry> {
    for (let after: string | undefined, more = true; more; ) {
      const page = await this.#session.call("agent.logs", { target: this.uuid, follow: true, after });
      yield* page.entries ?? [];
      after = page.cursor;
      more = page.more || page.resolved === "active";
    }
  }

  async lastResponse(): Promise<string> {
    return (await this.#session.call("agent.logs", { target: this.uuid, last_response: true })).response?.text ?? "";
  }

  kill(options: KillOptions = {}): Answer<"agent.kill"> {
    return this.#session.call("agent.kill", { targets: [this.uuid], ...options });
  }
}

export class AttachHandle {
  readonly command: string[];
  readonly leaseId: string;
  readonly uuid: string;
  readonly path: string;
  readonly ttlMs: number;
  readonly #session: Session;

  constructor(session: Session, lease: AttachLease) {
    this.#session = session;
    this.command = lease.command;
    this.leaseId = lease.lease_id;
    this.uuid = lease.uuid;
    this.path = lease.path;
    this.ttlMs = lease.ttl_ms;
  }

  heartbeat(): Answer<"agent.attach.heartbeat"> {
    return this.#session.call("agent.attach.heartbeat", { lease_id: this.leaseId });
  }

  release(): Answer<"agent.attach.release"> {
    return this.#session.call("agent.attach.release", { lease_id: this.leaseId });
  }

  /** Shows the pane on this terminal, and gives the viewer's exit code. */
  async run(): Promise<number> {
    const renewing = setInterval(() => void this.heartbeat().catch(() => undefined), this.ttlMs / 2);
    try {
      const [code] = (await once(spawn(this.command[0], this.command.slice(1), { stdio: "inherit" }), "exit")) as [number | null];
      return code ?? 1;
    } finally {
      clearInterval(renewing);
      await this.release();
    }
  }
}

export class Agents {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  async run(options: RunOptions): Promise<AgentHandle> {
    return new AgentHandle(this.#session, (await this.#session.call("agent.run", spawnParams(this.#session, options))).agent);
  }

  async wait(pattern?: string, options: WaitOptions = {}): Answer<"agent.wait"> {
    return this.#session.call("agent.wait", { targets: [this.#session.target(pattern)], ...options });
  }

  async kill(pattern?: string, options: KillOptions = {}): Answer<"agent.kill"> {
    return this.#session.call("agent.kill", { targets: [this.#session.target(pattern)], ...options });
  }

  async ls({ pattern, ...filters }: LsOptions = {}): Promise<Agent[]> {
    return (await this.#session.call("agent.ls", { ...filters, pattern: pattern && this.#session.target(pattern) })).agents;
  }

  async prepareAttach(target: string, { takeover = false } = {}): Promise<AttachHandle> {
    const request = { target: this.#session.target(target), takeover, client_pid: process.pid };
    return new AttachHandle(this.#session, await this.#session.call("agent.attach.prepare", request));
  }
}
