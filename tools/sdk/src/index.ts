// orcr's SDK. See orcr-sdk(7).
import { resolve } from "node:path";
import { Agents, spawnParams, type SpawnOptions } from "./agents.ts";
import { fromEnv } from "./context.ts";
import type { Methods } from "./generated.ts";
import { loopsOf, type Loops } from "./loops.ts";
import { loopNameFrom, resolveCreate } from "./paths.ts";
import { projectOf, type ProjectClient } from "./project.ts";
import { GeneratedClient, Session, type Answer, type Params } from "./session.ts";
import { Transport } from "./transport.ts";
import { Watch, type WatchOptions } from "./watch.ts";

export { AgentHandle, AttachHandle } from "./agents.ts";
export type { KillOptions, LogsOptions, LsOptions, RunOptions, SendOptions, SpawnOptions, WaitOptions } from "./agents.ts";
export type { LoopMembership, OrcrContext } from "./context.ts";
export * from "./errors.ts";
export * from "./generated.ts";
export type { LoopCreateOptions } from "./loops.ts";
export * from "./paths.ts";
export type { ProjectClient, SwarmOptions, WorkOptions } from "./project.ts";
export { GeneratedClient } from "./session.ts";
export * from "./transport.ts";
export * from "./watch.ts";

export class OrcrClient {
  readonly agent: Agents;
  readonly loop: Loops;
  readonly gen: GeneratedClient;
  readonly context = { fromEnv };
  readonly loopNameFrom = loopNameFrom;
  readonly #session: Session;

  readonly server = {
    status: (): Answer<"server.status"> => this.req("server.status"),
    handshake: (): Answer<"server.handshake"> => this.req("server.handshake"),
    stop: (): Answer<"server.stop"> => this.gen.serverStop(),
  };

  readonly api = {
    schema: (): Answer<"api.schema"> => this.req("api.schema"),
    snapshot: (): Answer<"api.snapshot"> => this.req("api.snapshot"),
  };

  constructor(transport: Transport = new Transport()) {
    this.#session = new Session(transport);
    this.agent = new Agents(this.#session);
    this.loop = loopsOf(this.#session);
    this.gen = new GeneratedClient(transport);
  }

  req<Method extends keyof Methods>(method: Method, params: Params<Method> = {}): Answer<Method> {
    return this.#session.call(method, params);
  }

  /** Runs an agent for one prompt, and gives its reply. */
  async ask(options: SpawnOptions): Promise<string> {
    return (await this.req("agent.ask", spawnParams(this.#session, options))).response.text;
  }

  /** Within `body`, and whatever it starts, paths are relative to this one. */
  async scope<Result>(path: string, body: (scope: string) => Result | Promise<Result>, { killOnThrow = false } = {}): Promise<Result> {
    const scope = resolveCreate(this.#session.scope(), { path });
    try {
      return await this.#session.scopes.run(scope, body, scope);
    } catch (error) {
      if (killOnThrow) await this.agent.kill(`/${scope}/**`, { force: true }).catch(() => undefined);
      throw error;
    }
  }

  watch(options: WatchOptions = {}): Promise<Watch> {
    return Watch.open(this.#session, options);
  }

  /** The tasks and swarm of the repository that holds this folder. */
  project(folder = "."): Promise<ProjectClient> {
    return projectOf(this.#session, resolve(folder));
  }
}

export const orcr = new OrcrClient();
