// What every part of the client shares: calls that start the server, and the current scope.
import { AsyncLocalStorage } from "node:async_hooks";
import { fromEnv } from "./context.ts";
import { InvalidRequest, OrcrError } from "./errors.ts";
import { PROTOCOL_METHODS, type Methods } from "./generated.ts";
import { resolveSelector } from "./paths.ts";
import type { Transport } from "./transport.ts";

export type Params<Method extends keyof Methods> = Methods[Method]["params"];
export type Answer<Method extends keyof Methods> = Promise<Methods[Method]["result"]>;

// A call that was cut off is made again only if that can do no harm.
const REPEATABLE = /\.(wait|ls|list|logs|show|status|snapshot)$/;

export class Session {
  readonly transport: Transport;
  readonly scopes = new AsyncLocalStorage<string>();

  constructor(transport: Transport) {
    this.transport = transport;
  }

  async withServer<Result>(attempt: () => Promise<Result>, isRepeatable = false): Promise<Result> {
    for (let tries = 1; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        const details = error instanceof OrcrError ? error.details : {};
        const mayRetry = details.unsent ?? (isRepeatable && details.cause === "server_unreachable");
        if (!mayRetry || tries === 5) throw error;
        await this.transport.ensureRunning();
      }
    }
  }

  call<Method extends keyof Methods>(method: Method, params: Params<Method>): Answer<Method> {
    const { id, path } = fromEnv();
    const request = { caller_id: id, caller_path: path, ...params };
    return this.withServer(() => this.transport.request(method, request), REPEATABLE.test(method));
  }

  scope(): string | undefined {
    return this.scopes.getStore() ?? fromEnv().scope;
  }

  /** A uuid as it is, a path or pattern made absolute, and for nothing, all within the scope. */
  target(given?: string): string {
    if (given?.includes("-")) return given;
    if (given === undefined && !this.scope()) {
      throw new InvalidRequest("outside a scope there is no default; give a pattern", { reason: "no_scope" });
    }
    return "/" + resolveSelector(this.scope(), given ?? "**");
  }
}

type Camel<Name> = Name extends `${infer Head}.${infer Rest}` ? `${Head}${Capitalize<Camel<Rest>>}` : Name;

/** Every method as it is on the socket, such as `agentAttachPrepare`. It starts no server. */
export type GeneratedClient = {
  call<Method extends keyof Methods>(method: Method, params?: Params<Method>): Answer<Method>;
} & { [Method in keyof Methods as Camel<Method>]: (params?: Params<Method>) => Answer<Method> };

export const GeneratedClient = function (this: Record<string, unknown>, transport: Transport): void {
  this.call = (method: string, params?: object) => transport.request(method, params);
  for (const method of PROTOCOL_METHODS) {
    const name = method.replace(/\.(.)/g, (_, letter: string) => letter.toUpperCase());
    this[name] = (params?: object) => transport.request(method, params);
  }
} as unknown as new (transport: Transport) => GeneratedClient;
