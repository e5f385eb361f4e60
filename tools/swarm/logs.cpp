#include "common/git/project.h"
#include "tools/swarm/run.h"
#include "tools/swarm/verbs.h"

namespace orcr::swarm_tool {
namespace {

struct LogLines {
  std::vector<LogLine> lines;
  ORCR_FIELDS(LogLines, lines);
};

Status logs(Tool& tool) {
  const auto tail = ORCR_TRY(tool.number("--tail"));
  return show_log(tool, tool.value("ID"), tail, tool.has("--follow"));
}

}  // namespace

Status show_log(Tool& tool, std::optional<std::string> task, std::optional<int> tail, bool follow) {
  if (follow) tool.progress("");
  const Project project = ORCR_TRY(git::current_project());
  if (task) task = ORCR_TRY(tool.call(TaskShow{project, {*task}})).tasks.front().id;
  RunLog log(tool, project, 0, task);
  const auto print = [&](const LogLines& batch) {
    for (const LogLine& line : batch.lines) log.print(line);
  };
  std::vector<LogLine> past;
  while (!log.caught_up()) {
    std::ranges::move(ORCR_TRY(log.read(false)), std::back_inserter(past));
    if (tail && std::ssize(past) > *tail) past.erase(past.begin(), past.end() - *tail);
  }
  tool.result(LogLines{std::move(past)}, print);
  while (follow) {
    std::vector<LogLine> lines = ORCR_TRY(log.read(true));
    if (!lines.empty()) tool.result(LogLines{std::move(lines)}, print);
  }
  return {};
}

Verb logs_verb() {
  return {"logs",
          "Show what has happened",
          {{"ID?", "", "Only to this task"},
           {"-f,--follow", "", "Go on as it happens"},
           {"--tail", "N", "Only the last N entries"}},
          logs};
}

}  // namespace orcr::swarm_tool
