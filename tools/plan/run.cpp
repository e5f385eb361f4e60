// plan run: store the plan, work it off, and report.
#include "tools/swarm/run.h"

#include "common/protocol/task_storage.h"
#include "tools/plan/planning.h"
#include "tools/task/spool.h"

namespace orcr::plan_tool {
namespace {

struct ReportedTask {
  std::string id;
  std::string title;
  std::string detail;  // Its commit, or why it has none.
  ORCR_FIELDS(ReportedTask, id, title, detail);
};

// A change that passed by itself, and then not together with the rest.
struct IntegrationFailure {
  std::string id;
  std::string failure;
  std::string mended = "not mended";
  ORCR_FIELDS(IntegrationFailure, id, failure, mended);
};

struct PlanReport {
  std::vector<ReportedTask> completed;
  std::vector<ReportedTask> blocked;
  std::vector<ReportedTask> remaining;
  std::vector<IntegrationFailure> integration;
  int64_t gate_runs = 0;
  int64_t tokens = 0;
  int64_t elapsed_ms = 0;
  Strings warnings;
  ORCR_FIELDS(PlanReport, completed, blocked, remaining, integration, gate_runs, tokens, elapsed_ms,
              warnings);
};

// An import leaves a stored task as it is, so one whose source no longer sets it aside is opened here.
Result<Strings> store_plan(cli::Tool& tool, const Planning& planning) {
  std::string lines;
  Strings freed;
  for (const PlannedTask& task : planning.plan.tasks) {
    lines += wire::to_json(task) + "\n";
    const auto stored = planning.stored.find(task.id);
    const std::string reason =
        stored == planning.stored.end() ? "" : stored->second.blocked_reason.value_or("");
    if (task.status == TaskStatus::open && (reason == kUntriaged || reason.starts_with(kBlockedBySource)))
      freed.push_back(task.id);
  }
  const task_tool::Spool spool(*ORCR_TRY(tool.home()));
  ORCR_CHECK(os::write_file(spool.path(), lines));
  const ImportReport imported = ORCR_TRY(tool.call(TaskImport{planning.project, spool.path()}));
  if (!freed.empty())
    ORCR_CHECK(tool.call(TaskUpdate{planning.project, freed, {.status = TaskStatus::open}}));
  return imported.warnings;
}

Status add_integration_failures(cli::Tool& tool, const RunStarted& started, PlanReport& report) {
  JournalRead read{.since = started.since, .kinds = {std::string(WorkProgressed::kKind)}};
  for (bool more = true; more;) {
    const JournalPage page = ORCR_TRY(tool.call(read));
    read.since = page.cursor;
    more = page.cursor < page.head;
    for (const JournalEntry& entry : page.entries) {
      const WorkProgressed step = ORCR_TRY(wire::unpack<WorkProgressed>(entry.fields.bytes));
      if (step.run == started.run && !step.ok && (step.stage == "land" || step.stage == "conflict"))
        report.integration.push_back({step.task, step.stage + ": " + step.message});
    }
  }
  return {};
}

void add_task(PlanReport& report, const Task& task, bool landed_now) {
  if (landed_now) report.completed.push_back({task.id, task.title, task.commit.value_or("").substr(0, 12)});
  if (task.status == TaskStatus::blocked) {
    report.blocked.push_back({task.id, task.title, task.blocked_reason.value_or("")});
  } else if (task.status != TaskStatus::closed) {
    report.remaining.push_back({task.id, task.title, "see: orcr task show " + task.id});
  }
  for (IntegrationFailure& failure : report.integration) {
    if (failure.id == task.id && task.commit) {
      failure.mended = "its worker mended it on the new tip, and it passed the whole gate as " +
                       task.commit->substr(0, 12);
    }
  }
}

void print_plan_report(cli::Tool& tool, const PlanReport& report) {
  for (const auto& [heading, tasks] : {std::pair("Completed", &report.completed),
                                       {"Blocked", &report.blocked},
                                       {"Left", &report.remaining}}) {
    if (!tasks->empty()) tool.line("{}:", heading);
    for (const ReportedTask& task : *tasks)
      tool.paragraph(fmt::format("  {}  {}\n    {}", task.id, task.title,
                                 replace_all(std::string(trim(task.detail)), "\n", "\n    ")));
  }
  if (!report.integration.empty()) tool.line("Integration failures:");
  for (const IntegrationFailure& each : report.integration)
    tool.paragraph(fmt::format("  {}  {}\n    {}", each.id, each.failure, each.mended));
  tool.line("{} completed, {} blocked, {} left; {} gate runs, {} tokens, {}", report.completed.size(),
            report.blocked.size(), report.remaining.size(), report.gate_runs, report.tokens,
            approximate({report.elapsed_ms}));
}

Status work_off(cli::Tool& tool, const Planning& planning, PlanReport& report) {
  SwarmStart request{.workers = kWorkers, .until_done = true, .env = os::current_environment()};
  request.options = {planning.project,
                     std::filesystem::absolute(tool.value("DIR").value_or(".")),
                     tool.value("--base-branch"),
                     tool.value("--agent"),
                     tool.value("--model"),
                     tool.has("--trust")};
  for (const PlannedTask& task : planning.plan.tasks) request.scope.ids.push_back(task.id);
  const RunStarted started = ORCR_TRY(tool.call(request));
  const swarm_tool::RunEnd end = ORCR_TRY(swarm_tool::see_through(tool, planning.project, started));

  report.gate_runs = end.summary.gate_runs;
  report.tokens = end.summary.tokens;
  report.elapsed_ms = end.summary.elapsed_ms;
  ORCR_CHECK(add_integration_failures(tool, started, report));
  const std::set<std::string> landed(end.summary.landed.begin(), end.summary.landed.end());
  for (const Task& task : ORCR_TRY(tool.call(TaskShow{planning.project, request.scope.ids})).tasks)
    add_task(report, task, landed.contains(task.id));
  if (!report.blocked.empty() || !report.remaining.empty()) tool.exit_with(exit_code_of(ErrorCode::blocked));
  if (end.interrupted) tool.exit_with(swarm_tool::kInterruptedExit);
  return {};
}

Status run_plan(cli::Tool& tool) {
  const Planning planning = ORCR_TRY(make_plan(tool));
  if (tool.has("--dry-run")) {
    show_waves(tool, planning);
    return {};
  }
  PlanReport report{.warnings = planning.plan.warnings};
  // An empty scope would be the whole backlog.
  if (!planning.plan.tasks.empty()) {
    for (const std::string& warning : ORCR_TRY(store_plan(tool, planning)))
      cli::Tool::warn(report.warnings.emplace_back(warning));
    ORCR_CHECK(work_off(tool, planning, report));
  }
  tool.result(report, [&](const PlanReport&) { print_plan_report(tool, report); });
  return {};
}

}  // namespace

cli::Verb run_verb() {
  std::vector<cli::Option> options = planning_options();
  options.push_back(swarm_tool::kBaseBranch);
  return {"run", "Store those tasks, work them off on five workers, and report", options, run_plan};
}

}  // namespace orcr::plan_tool
