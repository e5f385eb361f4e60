#include "common/git/project.h"
#include "tools/swarm/run.h"
#include "tools/swarm/verbs.h"

namespace orcr::swarm_tool {
namespace {

void print_runs(Tool& tool, const SwarmReport& report) {
  if (report.swarms.empty()) tool.line("swarm stopped");
  for (const RunView& run : report.swarms) {
    std::string line = fmt::format("{} {}", run.task ? "work on " + *run.task : "swarm", name_of(run.state));
    if (run.reason) line += fmt::format(" ({})", *run.reason);
    line += fmt::format(" on {}", run.branch);
    if (!run.task) line += fmt::format(": {} workers, {} landed", run.workers, run.landed);
    if (run.scope.epic) line += ", epic " + *run.scope.epic;
    if (run.scope.label) line += ", label " + *run.scope.label;
    tool.line("{}, started {} ago", line, approximate({now() - run.started_at}));
  }
  for (const ProviderPause& pause : report.paused_providers) {
    if (pause.until)
      tool.line("{} is at its usage limit for {} more", pause.provider, approximate({*pause.until - now()}));
  }
}

void print_report(Tool& tool, const SwarmReport& report) {
  print_runs(tool, report);
  cli::Table workers{{"TASK", "STAGE", "TRY", "TIER", "CONTEXT", "AGE", "TITLE"}, ""};
  for (const WorkView& work : report.workers) {
    workers.rows.push_back({work.task, work.stage, std::to_string(work.attempt),
                            std::string(name_of(work.tier)),
                            work.context_percent ? fmt::format("{}%", *work.context_percent) : "-",
                            approximate({work.age_ms}), work.title});
  }
  if (!workers.rows.empty()) tool.print(workers);

  const TaskCounts& queue = report.queue;
  tool.line("queue: {} ready, {} waiting, {} in progress, {} set aside, {} closed", queue.ready,
            queue.open - queue.ready, queue.in_progress, queue.blocked, queue.closed);
  if (queue.ready == 0) {
    for (const WaitingTask& waiting : report.waiting) tool.line("  {} {}", waiting.task, waiting.reason);
  }
  Strings landing;
  for (const WorkView& work : report.merge_queue) landing.push_back(work.task);
  tool.line("merge queue: {}", landing.empty() ? "empty" : join(landing, ", "));
  tool.line("spend: {} tokens, {} gate runs", report.tokens, report.gate_runs);
  print_needs(tool, report.needs);
}

Status status(Tool& tool) {
  Project project = ORCR_TRY(git::current_project());
  return tool.show(SwarmStatus{std::move(project)},
                   [&](const SwarmReport& report) { print_report(tool, report); });
}

}  // namespace

Verb status_verb() { return {"status", "Show the workers, the queues, and what needs a person", {}, status}; }

}  // namespace orcr::swarm_tool
