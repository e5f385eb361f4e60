// How a provider's plug-in writes to its agent's spool. See common/protocol/spool.h.
import { appendFileSync } from "node:fs";

export interface Report {
  kind: "ready" | "accepted" | "done" | "blocked" | "answered" | "usage" | "interrupted" | `tool_${"started" | "finished"}`;
  text?: string;
  what?: string;
  session?: string;
  input?: number;
  output?: number;
  cached?: number;
  context?: number;
}

export function report(fields: Report): void {
  const spool = `${process.env.ORCR_AGENT_DATA_DIR ?? ""}/.orcr/spool`;
  appendFileSync(spool, JSON.stringify({ ts: Date.now(), ...fields }) + "\n", { mode: 0o600 });
}

export function reportFailure(status: number | undefined, text: string): void {
  report({ kind: "blocked", what: status === 429 ? "limit" : status === 401 ? "login" : "unknown", text });
}
