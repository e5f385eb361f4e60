#include "tools/loop/verbs.h"

namespace orcr::loop_tool {
namespace {

Status start_run(cli::Tool& tool) {
  return tool.show(LoopRunStart{tool.values("NAME").front()}, [&](const OneLoopRun& started) {
    tool.line("{}{}{}", started.run.path, tool.at_terminal() ? " " : "\t", started.run.uuid);
  });
}

Status stop_runs(cli::Tool& tool) {
  const LoopRunStop request{tool.values("NAME").front(), tool.value("RUN")};
  if (!tool.confirm("Stop this, and kill the agents beneath it?",
                    {request.name + "/" + request.run.value_or("*")}))
    return {};
  return tool.show(request, [&](const RunsStopped& result) {
    for (const LoopRun& run : result.stopped) tool.line("{} {}", run.path, name_of(run.status));
    for (const SkippedRun& run : result.skipped) tool.line("skipped {} ({})", run.run_id, run.reason);
  });
}

Status list_runs(cli::Tool& tool) {
  LoopRunLs request{.name = tool.values("NAME").front(), .all = tool.has("--all")};
  request.status = ORCR_TRY(tool.choice<LoopRunStatus>("--status"));
  return tool.show(request, [&](const LoopRunList& list) {
    cli::Table table{{"RUN_ID", "STATUS", "KIND", "AGENTS"}, "no runs"};
    for (const LoopRun& run : list.runs) {
      table.rows.push_back({run.run_id, std::string(name_of(run.status)), std::string(name_of(run.kind)),
                            fmt::format("agents={}", run.agents)});
    }
    tool.print(table);
  });
}

}  // namespace

cli::Verb run_verb() {
  return {.name = "run",
          .summary = "Start, stop and list a loop's runs",
          .verbs = {{"start", "Run its command now", {kName}, start_run},
                    {"stop",
                     "Stop runs, and the agents beneath them",
                     {kName, {"RUN?", "", "A run id or uuid; the default is all"}, cli::kYes},
                     stop_runs},
                    {"ls,list",
                     "List its runs",
                     {kName,
                      {"--status", "STATUS", "Only those with this status", cli::kChoicesOf<LoopRunStatus>},
                      {"--all", "", "Those that have ended too"}},
                     list_runs}}};
}

}  // namespace orcr::loop_tool
