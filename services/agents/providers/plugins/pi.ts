// A pi extension that reports to orcr.
import { report, reportFailure } from "./report.ts";

interface Message {
  role: string;
  content: string | { type: string; text?: string }[];
  stopReason?: string;
  errorMessage?: string;
  usage?: { input: number; output: number; cacheRead: number; cacheWrite: number };
}

interface Events {
  session_start: object;
  input: object;
  message_end: { message: Message };
  tool_execution_start: { toolName: string; args: unknown };
  tool_execution_end: { toolName: string; result: Pick<Message, "content"> };
  agent_end: { messages: Message[] };
}

interface Context {
  sessionManager: { getSessionFile(): string | undefined };
  getContextUsage(): { percent: number | null } | undefined;
}

interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => void): void;
}

function textOf({ content }: Pick<Message, "content">): string {
  return typeof content === "string" ? content : content.flatMap((part) => part.text ?? []).join("\n");
}

export default function (pi: Pi): void {
  pi.on("session_start", (_event, context) => {
    report({ kind: "ready", session: context.sessionManager.getSessionFile() });
  });
  pi.on("input", () => {
    report({ kind: "accepted" });
  });
  pi.on("tool_execution_start", ({ toolName, args }) => {
    report({ kind: "tool_started", what: toolName, text: JSON.stringify(args) });
  });
  pi.on("tool_execution_end", ({ toolName, result }) => {
    report({ kind: "tool_finished", what: toolName, text: textOf(result) });
  });
  pi.on("message_end", ({ message: { usage } }, context) => {
    if (!usage) return;
    const percent = Math.floor(context.getContextUsage()?.percent ?? 0);
    const input = usage.input + usage.cacheWrite;
    report({ kind: "usage", input, output: usage.output, cached: usage.cacheRead, context: percent });
  });
  // pi may try a failed turn again by itself. If that works, its reply clears the block.
  pi.on("agent_end", ({ messages }) => {
    const last = messages.findLast((message) => message.role === "assistant");
    const error = last?.errorMessage ?? "its turn ended without a reply";
    if (last?.stopReason === "aborted") report({ kind: "interrupted" });
    else if (!last || last.stopReason === "error") reportFailure(parseInt(error), error);
    else report({ kind: "done", text: textOf(last) });
  });
}
