#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Status remove_tasks(Tool& tool) {
  TaskRemove request{.caller_task = caller_task()};
  request.ids = ORCR_TRY(tool.targets("ID"));
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const ManyTasks& removed) {
    print_statuses(tool, removed);
    if (!removed.tasks.empty()) tool.hint("undo with: orcr task reopen ID");
  });
}

}  // namespace

Verb rm_verb() { return {"rm", "Remove tasks; `reopen` brings them back", {kIds}, remove_tasks}; }

}  // namespace orcr::task_tool
