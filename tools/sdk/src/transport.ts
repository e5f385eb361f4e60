// The socket: one connection for each call, and JSON lines on it.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { EnvironmentError, errorFromWire } from "./errors.ts";
import { ORCR_PROTOCOL, WAITING_METHODS, type Events, type Handshake, type WireError } from "./generated.ts";

export type OrcrEvent = { [Kind in keyof Events]: { kind: Kind; ref_uuid: string } & Events[Kind] }[keyof Events];

export interface EventFrame {
  subscription: string;
  seq: number;
  event: OrcrEvent | { kind: "server_stopping" | "cursor_expired"; oldest_seq?: number };
}

export const orcrHome = (): string => resolve(process.env.ORCR_HOME || join(homedir(), ".orcr"));
export const socketPath = (): string => join(orcrHome(), "orcr.sock");

const REPLY_LIMIT_MS = 30_000;

const unreachable = (message: string, more = {}): EnvironmentError =>
  new EnvironmentError(message, { cause: "server_unreachable", ...more });

// It reads only as fast as its caller does.
async function* linesOf(socket: Socket): AsyncGenerator {
  let unread = "";
  for await (const chunk of socket.setEncoding("utf8") as AsyncIterable<string>) {
    const lines = chunk.split("\n");
    lines[0] = unread + lines[0];
    unread = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

export class Subscription<Initial = unknown> implements AsyncIterable<EventFrame> {
  readonly initial: Initial;
  readonly #socket: Socket;
  readonly #frames: AsyncGenerator;
  #closed = false;

  constructor(initial: Initial, socket: Socket, frames: AsyncGenerator) {
    this.initial = initial;
    this.#socket = socket;
    this.#frames = frames;
  }

  close(): void {
    this.#closed = true;
    this.#socket.destroy();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<EventFrame> {
    try {
      for await (const frame of this.#frames as AsyncIterable<EventFrame>) {
        yield frame;
        if (frame.seq === 0) return;
      }
      throw unreachable("the stream was cut; subscribe again from the last seq");
    } catch (error) {
      if (!this.#closed) throw error;
    } finally {
      this.close();
    }
  }
}

export class Transport {
  readonly #path: string | undefined;
  #starting: Promise<unknown> | undefined;

  constructor(socketPath?: string) {
    this.#path = socketPath;
  }

  path(): string {
    return this.#path ?? socketPath();
  }

  async request<Result = unknown>(method: string, params: object = {}): Promise<Result> {
    const stream = await this.openStream<Result>(method, params);
    stream.close();
    return stream.initial;
  }

  async openStream<Initial = unknown>(method: string, params: object = {}): Promise<Subscription<Initial>> {
    const socket = await this.#connect();
    if (!(WAITING_METHODS as readonly string[]).includes(method)) {
      const late = (): Error => new EnvironmentError(`no reply to ${method} in 30 s`, { cause: "client_timeout" });
      socket.setTimeout(REPLY_LIMIT_MS, () => socket.destroy(late()));
    }
    socket.write(JSON.stringify({ protocol: ORCR_PROTOCOL, id: 1, method, params }) + "\n");
    const lines = linesOf(socket);
    const first = await lines.next().catch((error: unknown) => {
      if (error instanceof EnvironmentError) throw error;
      return { value: undefined };
    });
    const reply = first.value as { result: Initial; error?: WireError } | undefined;
    socket.setTimeout(0);
    if (reply && !reply.error) return new Subscription(reply.result, socket, lines);
    socket.destroy();
    throw reply?.error ? errorFromWire(reply.error) : unreachable(`the server went away during ${method}`);
  }

  handshake(): Promise<Handshake> {
    return this.request("server.handshake");
  }

  /** Starts the server unless it runs, and returns once it is ready. */
  async ensureRunning(): Promise<void> {
    const env = { ...process.env, ORCR_HOME: dirname(this.path()) };
    this.#starting ??= promisify(execFile)(process.env.ORCR_BIN || "orcr", ["--json", "server", "start"], { env })
      .catch(({ stdout, message }: { stdout?: string; message: string }) => {
        if (stdout) throw errorFromWire((JSON.parse(stdout) as { error: WireError }).error);
        throw new EnvironmentError(`${message}; put orcr on PATH, or set ORCR_BIN`, { cause: "server_start_failed" });
      })
      .finally(() => (this.#starting = undefined));
    await this.#starting;
  }

  async #connect(): Promise<Socket> {
    let folder: number | undefined;
    try {
      // An address holds 107 bytes; a longer path is reached through its open folder.
      if (Buffer.byteLength(this.path()) > 107) folder = openSync(dirname(this.path()), "r");
      const socket = connect(folder === undefined ? this.path() : `/proc/self/fd/${String(folder)}/${basename(this.path())}`);
      await once(socket, "connect");
      return socket;
    } catch {
      throw unreachable(`no server listens at ${this.path()}; run: orcr server start`, { unsent: true });
    } finally {
      if (folder !== undefined) closeSync(folder);
    }
  }
}
