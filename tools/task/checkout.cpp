#include "common/protocol/swarm.h"
#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Status checkout(Tool& tool) {
  Project project = ORCR_TRY(git::current_project());
  return tool.show(WorkCheckout{std::move(project), tool.value("ID").value_or(""), os::current_environment()},
                   [&](const CheckedOut& worktree) { tool.line("{}", worktree.path); });
}

}  // namespace

Verb checkout_verb() {
  return {"checkout",
          "Print a worktree that holds a task's work, to mend by hand",
          {{"ID", "", "The task"}},
          checkout};
}

}  // namespace orcr::task_tool
