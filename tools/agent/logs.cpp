#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

void print_log(cli::Tool& tool, const AgentLog& log) {
  if (log.response) tool.paragraph(log.response->text);
  if (!log.entries) return;
  for (const LogEntry& entry : *log.entries) {
    tool.paragraph(fmt::format("{} [{}] {}{}", entry.role, name_of(entry.kind),
                               entry.tool ? *entry.tool + " " : "", entry.text));
  }
}

Status print_logs_of(cli::Tool& tool, AgentLogs request) {
  for (bool first = true;; first = false) {
    const AgentLog log = ORCR_TRY(tool.call(request));
    if (first || (log.entries && !log.entries->empty()))
      tool.result(log, [&](const AgentLog&) { print_log(tool, log); });
    if (!log.more && (!request.follow || log.resolved != "active")) return {};
    request = {.target = log.uuid, .after = log.cursor, .follow = request.follow};
  }
}

Status logs(cli::Tool& tool) {
  const auto tail = ORCR_TRY(tool.number("--tail"));
  return for_each_target(tool, [&](const std::string& target) {
    return print_logs_of(tool, {.target = target,
                                .last_response = tool.has("--last-response"),
                                .tail = tail,
                                .follow = tool.has("--follow")});
  });
}

}  // namespace

cli::Verb logs_verb() {
  return {"logs",
          "Print an agent's transcript, or its last response",
          {{"TARGET", "", "A path or a uuid; - reads several from stdin"},
           {"--last-response", "", "Only the reply of its latest finished turn"},
           {"--tail", "N", "Only the last N entries"},
           {"-f,--follow", "", "Go on printing entries until the agent ends"}},
          logs};
}

}  // namespace orcr::agent_tool
