#include "common/protocol/swarm.h"
#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Status cancel(Tool& tool) {
  WorkCancel request{.caller_task = caller_task()};
  request.ids = ORCR_TRY(tool.targets("ID"));
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const ManyTasks& changed) { print_statuses(tool, changed); });
}

}  // namespace

Verb cancel_verb() {
  return {"cancel", "Stop tasks' agents, save their work and set them aside", {kIds}, cancel};
}

}  // namespace orcr::task_tool
