// orcr-plan: turns a repository's handoffs, plan and issues into tasks.
#include "tools/plan/planning.h"

namespace orcr::plan_tool {
namespace {

Status print_plan(cli::Tool& tool) {
  const Planning planning = ORCR_TRY(make_plan(tool));
  if (tool.has("--dry-run")) {
    show_waves(tool, planning);
    return {};
  }
  tool.result(planning.plan, [&](const Plan& plan) {
    for (const PlannedTask& task : plan.tasks) tool.paragraph(wire::to_json(task));
  });
  tool.hint("To store them: orcr plan | orcr task import -    To work them off: orcr plan run");
  return {};
}

}  // namespace
}  // namespace orcr::plan_tool

int main(int argc, char** argv) {
  using namespace orcr::plan_tool;
  return orcr::cli::run_tool({"orcr-plan",
                              "Turn handoffs, a plan and issues into tasks, and print them",
                              planning_options(),
                              print_plan,
                              {run_verb()}},
                             argc, argv);
}
