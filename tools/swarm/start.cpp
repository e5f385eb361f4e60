#include "tools/swarm/run.h"
#include "tools/swarm/verbs.h"

namespace orcr::swarm_tool {
namespace {

Status run_until_done(Tool& tool, const Project& project, const RunStarted& started) {
  show_dashboard(tool, {"--until", started.run});
  const RunEnd end = ORCR_TRY(see_through(tool, project, started));
  tool.result(end.summary, [&](const RunSummary& summary) {
    tool.line("{} landed, {} blocked, {} remaining; {} gate runs, {} tokens, {}", summary.landed.size(),
              summary.blocked.size(), summary.remaining.size(), summary.gate_runs, summary.tokens,
              approximate({summary.elapsed_ms}));
    print_needs(tool, summary.needs);
  });
  if (!end.summary.blocked.empty() || !end.summary.remaining.empty())
    tool.exit_with(exit_code_of(ErrorCode::blocked));
  if (end.interrupted) tool.exit_with(kInterruptedExit);
  return {};
}

Status start(Tool& tool) {
  SwarmStart request;
  request.workers = ORCR_TRY(tool.number("--workers", 1)).value_or(request.workers);
  request.options = ORCR_TRY(run_options(tool));
  request.scope = {.epic = tool.value("--epic"), .label = tool.value("--label")};
  request.until_done = tool.has("--until-done");
  request.manager = tool.has("--manager");
  request.env = os::current_environment();
  const RunStarted started = ORCR_TRY(tool.call(request));
  const Project& project = request.options.project;
  if (request.until_done && !tool.has("--detach")) return run_until_done(tool, project, started);

  for (const std::string& warning : started.warnings) Tool::warn(warning);
  if (tool.has("--detach") || tool.json() || !tool.at_terminal()) {
    tool.result(started, [&](const RunStarted&) { tool.line("swarm started on {}", started.branch); });
    return {};
  }
  if (!show_dashboard(tool)) {
    tool.hint("Ctrl-C leaves the swarm running; `orcr swarm stop` ends it");
    return RunLog(tool, project, started.since).follow_run(started.run);
  }
  const SwarmReport report = ORCR_TRY(tool.call(SwarmStatus{project}));
  tool.line("swarm {}", name_of(report.state));
  if (report.state != RunState::stopped) tool.line("to watch it again: orcr attach; to end it: orcr stop");
  print_needs(tool, report.needs);
  return {};
}

}  // namespace

Verb start_verb() {
  return {"start",
          "Start working off the ready tasks",
          {{"--workers", "N", "How many agents may take a turn at once; default 5"},
           kBaseBranch,
           {"--detach", "", "Return at once"},
           {"--until-done", "", "Return when nothing can advance without a person, with a summary"},
           {"--epic", "ID", "Only tasks beneath this epic"},
           {"--label", "LABEL", "Only tasks with this label"},
           {"--manager", "", "Have one more agent triage what is set aside, and split epics"},
           kTrust,
           kAgent,
           kModel},
          start};
}

}  // namespace orcr::swarm_tool
