#include "tools/loop/verbs.h"

namespace orcr::loop_tool {
namespace {

Status logs(cli::Tool& tool) {
  LoopLogs request{.name = tool.values("NAME").front(), .run = tool.value("--run")};
  request.source = ORCR_TRY(tool.choice<LogSource>("--source"));
  request.tail = ORCR_TRY(tool.number("--tail"));
  while (true) {
    const LoopLog log = ORCR_TRY(tool.call(request));
    tool.result(log, [&](const LoopLog&) {
      for (const LoopLogLine& line : log.lines)
        tool.line("[{}] {}", line.run.empty() ? request.name : line.run, line.text);
    });
    if (!tool.has("--follow") || log.ended) return {};
    request.after = log.cursor;
    request.tail.reset();
  }
}

}  // namespace

cli::Verb logs_verb() {
  return {"logs",
          "Print what a loop's runs printed, and what orcr did",
          {kName,
           {"--run", "RUN", "Only this run"},
           {"--source", "SOURCE", "Only orcr or command", cli::kChoicesOf<LogSource>},
           {"--tail", "N", "Only the last N lines"},
           {"-f,--follow", "", "Go on until it ends"}},
          logs};
}

}  // namespace orcr::loop_tool
