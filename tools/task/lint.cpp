#include "common/protocol/acceptance.h"
#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

struct Findings {
  std::vector<Finding> findings;
  ORCR_FIELDS(Findings, findings);
};

Result<ManyTasks> tasks_to_lint(Tool& tool) {
  const Project project = ORCR_TRY(git::current_project());
  if (!tool.has("ID")) return tool.call(TaskList{project});
  const Strings ids = ORCR_TRY(tool.targets("ID"));
  return tool.call(TaskShow{project, ids});
}

Status lint_tasks(Tool& tool) {
  const ManyTasks chosen = ORCR_TRY(tasks_to_lint(tool));
  Findings all;
  for (const Task& task : chosen.tasks) {
    for (Finding& finding : lint(task)) all.findings.push_back(std::move(finding));
  }
  if (!all.findings.empty()) tool.exit_with(1);
  tool.result(all, [&](const Findings& found) {
    cli::Table table{{"ID", "RULE", "ADVICE"}, "no findings"};
    for (const Finding& finding : found.findings)
      table.rows.push_back({finding.id, finding.rule, finding.message});
    tool.print(table);
  });
  return {};
}

}  // namespace

Verb lint_verb() {
  return {"lint",
          "Advise on tasks that an agent will find hard; by default, all that are not closed",
          {kIds},
          lint_tasks};
}

}  // namespace orcr::task_tool
