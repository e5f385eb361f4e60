#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Status create(Tool& tool) {
  TaskCreate request;
  request.task = ORCR_TRY(read_field_options(tool));
  request.task.title = tool.value("TITLE");
  if (tool.has("--hold")) {
    request.task.status = TaskStatus::blocked;
    request.task.reason = "held";
  }
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const OneTask& created) { tool.line("{}", created.task.id); });
}

}  // namespace

Verb create_verb() {
  return {"create", "Create a task, and print its id",
          with_field_options({{"TITLE", "", "One line"}, {"--hold", "", "Create it set aside"}}), create};
}

}  // namespace orcr::task_tool
