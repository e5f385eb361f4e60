// orcr-work: takes one task to a landed commit.
#include "tools/swarm/run.h"

namespace orcr::swarm_tool {
namespace {

struct WorkResult {
  Task task;
  Outcome outcome = Outcome::landed;
  std::optional<std::string> commit;
  std::vector<Need> needs;
  ORCR_FIELDS(WorkResult, task, outcome, commit, needs);
};

Status preview(cli::Tool& tool, const WorkStart& request) {
  return tool.show(WorkPreview{request}, [&](const WorkPlan& plan) {
    tool.line("task:     {} {}", plan.task.id, plan.task.title);
    tool.line("branch:   {}", plan.branch);
    tool.line("worker:   {}{}", plan.worker, plan.model ? " (" + *plan.model + ")" : "");
    tool.line("reviewer: {}", plan.reviewer.value_or("none"));
    for (const std::string& command : plan.gate) tool.line("gate:     {}", command);
    tool.paragraph("\n" + plan.prompt);
  });
}

int exit_code_for(const RunEnd& end, Outcome outcome) {
  if (outcome == Outcome::landed) return 0;
  if (end.interrupted) return kInterruptedExit;
  return exit_code_of(outcome == Outcome::timed_out ? ErrorCode::timeout : ErrorCode::blocked);
}

Status work(cli::Tool& tool) {
  WorkStart request{.id = tool.value("ID").value_or(""), .env = os::current_environment()};
  request.timeout = ORCR_TRY(tool.duration("--timeout"));
  request.options = ORCR_TRY(run_options(tool));
  if (tool.has("--dry-run")) return preview(tool, request);

  const Project& project = request.options.project;
  const RunStarted started = ORCR_TRY(tool.call(request));
  const RunEnd end = ORCR_TRY(see_through(tool, project, started));
  const Task task = ORCR_TRY(tool.call(TaskShow{project, {request.id}})).tasks.front();
  const Outcome outcome = end.summary.outcome.value_or(Outcome::interrupted);
  const auto commit = outcome == Outcome::landed ? task.commit : std::nullopt;
  tool.result(WorkResult{task, outcome, commit, end.summary.needs}, [&](const WorkResult& result) {
    // The log above has given the details.
    for (const Need& need : result.needs) tool.line("{}: next, `{}`", need.kind, need.command);
  });
  tool.exit_with(exit_code_for(end, outcome));
  return {};
}

}  // namespace
}  // namespace orcr::swarm_tool

int main(int argc, char** argv) {
  using namespace orcr::swarm_tool;
  return orcr::cli::run_tool({"orcr-work",
                              "Take one task to a landed commit",
                              {{"ID", "", "The task"},
                               kBaseBranch,
                               {"--timeout", "DURATION", "Give up after this long, with the work saved"},
                               kAgent,
                               kModel,
                               kTrust,
                               {"--dry-run", "", "Show who would do it, and the prompt"}},
                              work},
                             argc, argv);
}
