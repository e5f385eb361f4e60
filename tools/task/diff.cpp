#include "common/protocol/repo.h"
#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Status diff(Tool& tool) {
  const Project project = ORCR_TRY(git::current_project());
  const Task task = ORCR_TRY(tool.call(TaskShow{project, {tool.value("ID").value_or("")}})).tasks.front();
  return tool.show(RepoDiff{project, task.id}, [&](const Patch& patch) {
    if (!patch.diff.empty()) tool.paragraph(patch.diff);
    if (patch.cut_short)
      Tool::warn("that is only the first 8 MiB; use git on `orcr task checkout` for the rest");
  });
}

}  // namespace

Verb diff_verb() {
  return {"diff", "Show the work on a task that has not landed", {{"ID", "", "The task"}}, diff};
}

}  // namespace orcr::task_tool
