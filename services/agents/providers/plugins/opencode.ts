// An opencode plug-in that reports to orcr.
import { report, reportFailure } from "./report.ts";

interface Properties {
  sessionID?: string;
  info?: { id: string; role?: string; parentID?: string };
  part?: {
    type: string;
    sessionID: string;
    messageID: string;
    text?: string;
    tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
  };
  error?: { name: string; data?: { statusCode?: number; message?: string } };
  permission?: string;
  patterns?: string[];
  questions?: { question: string }[];
}

interface Hooks {
  "chat.message"(input: { sessionID: string }): void;
  "tool.execute.before"(input: { tool: string }, output: { args: unknown }): void;
  "tool.execute.after"(input: { tool: string }, output: { output: string }): void;
  event(input: { event: { type: string; properties: Properties } }): void;
}

const subagents = new Set<string>();
const replies = new Set<string>();
let turn: { text: string } | undefined;

function onPart(part: NonNullable<Properties["part"]>): void {
  if (turn && part.type === "text" && replies.has(part.messageID) && !subagents.has(part.sessionID)) {
    turn.text = part.text ?? "";
  }
  if (part.type !== "step-finish" || !part.tokens) return;
  const { input, output, reasoning, cache } = part.tokens;
  report({ kind: "usage", input: input + cache.write, output: output + reasoning, cached: cache.read });
}

// Either may come twice for one turn.
function onTurnEnd({ error }: Properties): void {
  if (!turn) return;
  if (error?.name === "MessageAbortedError") report({ kind: "interrupted" });
  else if (error) reportFailure(error.data?.statusCode, error.data?.message ?? error.name);
  else report({ kind: "done", text: turn.text });
  turn = undefined;
  replies.clear();
}

function onEvent(type: string, properties: Properties): void {
  const { info, part, sessionID = "", permission = "", patterns = [], questions = [] } = properties;
  if (type === "session.created" && info?.parentID) subagents.add(info.id);
  if (type === "message.updated" && info?.role === "assistant") replies.add(info.id);
  if (type === "message.part.updated" && part) onPart(part);
  if ((type === "session.idle" || type === "session.error") && !subagents.has(sessionID)) onTurnEnd(properties);
  if (type === "permission.asked" && process.env.ORCR_PERMISSIONS !== "bypass") {
    report({ kind: "blocked", what: "permission", text: `${permission}: ${patterns.join(" ")}` });
  }
  if (["permission.replied", "question.replied", "question.rejected"].includes(type)) report({ kind: "answered" });
  if (type === "question.asked") {
    report({ kind: "blocked", what: "question", text: questions.map(({ question }) => question).join("\n") });
  }
}

export function Orcr(): Hooks {
  return {
    "chat.message"({ sessionID }) {
      if (subagents.has(sessionID)) return;
      turn = { text: "" };
      report({ kind: "accepted", session: sessionID });
    },
    "tool.execute.before"({ tool }, { args }) {
      report({ kind: "tool_started", what: tool, text: JSON.stringify(args) });
    },
    "tool.execute.after"({ tool }, { output }) {
      report({ kind: "tool_finished", what: tool, text: output });
    },
    event({ event }) {
      onEvent(event.type, event.properties);
    },
  };
}
