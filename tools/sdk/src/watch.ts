// orcr.watch(): a snapshot, and every event after it.
import type { Agent, Snapshot, WatchOpened } from "./generated.ts";
import { Pattern } from "./paths.ts";
import type { Session } from "./session.ts";
import type { EventFrame, Subscription } from "./transport.ts";

export interface WatchOptions {
  pattern?: string;
  agent?: string;
  status?: Agent["status"];
  managed?: boolean;
  sinceSeq?: number;
}

type Known = Pick<Agent, "path" | "agent" | "status" | "managed">;
export type WatchEvent = EventFrame["event"] & { seq: number };

/** With a filter, it gives only the events of agents that match it, or did until that event. */
export class Watch implements AsyncIterable<WatchEvent> {
  readonly snapshot: Snapshot;
  readonly snapshotSeq: number;
  readonly #stream: Subscription;
  readonly #matches: ((agent: Known) => boolean) | undefined;
  readonly #known = new Map<string, Known>();

  private constructor(stream: Subscription, snapshot: Snapshot, matches?: (agent: Known) => boolean) {
    this.#stream = stream;
    this.#matches = matches;
    for (const agent of snapshot.agents) this.#known.set(agent.uuid, { ...agent });
    this.snapshot = { ...snapshot, agents: snapshot.agents.filter(matches ?? Boolean) };
    this.snapshotSeq = snapshot.snapshot_seq;
  }

  static async open(session: Session, { pattern, agent, status, managed, sinceSeq }: WatchOptions): Promise<Watch> {
    const paths = pattern === undefined ? undefined : Pattern.compile(session.target(pattern));
    const matches = (each: Known): boolean =>
      (paths?.matches(each.path) ?? true) && (agent ?? each.agent) === each.agent &&
      (status ?? each.status) === each.status && (managed ?? each.managed) === each.managed;
    const filter = (pattern ?? agent ?? status ?? managed) === undefined ? undefined : matches;

    if (sinceSeq === undefined) {
      const stream = await session.withServer(() => session.transport.openStream<WatchOpened>("watch.open"));
      return new Watch(stream, stream.initial.snapshot, filter);
    }
    const snapshot = await session.call("api.snapshot", {});
    return new Watch(await session.transport.openStream("events.subscribe", { since_seq: sinceSeq }), snapshot, filter);
  }

  close(): void {
    this.#stream.close();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<WatchEvent> {
    for await (const { seq, event } of this.#stream) {
      if (seq === 0 || this.#concerns(event)) yield { ...event, seq };
    }
  }

  #concerns(event: EventFrame["event"]): boolean {
    if (!this.#matches) return true;
    if (event.kind === "agent.created") this.#known.set(event.uuid, { managed: true, ...event });
    const agent = "ref_uuid" in event ? this.#known.get(event.ref_uuid) : undefined;
    if (!agent) return false;
    const matched = this.#matches(agent);
    if (event.kind === "agent.status_changed") agent.status = event.status;
    if (event.kind === "agent.ended") this.#known.delete(event.uuid);
    return matched || this.#matches(agent);
  }
}
