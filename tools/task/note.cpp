#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Status note(Tool& tool) {
  if (tool.value("ID") == "-" && tool.value("TEXT") == "-") {
    return invalid_request("conflicting_flags", "only one of ID and TEXT can read stdin");
  }
  TaskNote request;
  request.ids = ORCR_TRY(tool.targets("ID"));
  request.text = ORCR_TRY(tool.text("TEXT", kMaxTaskTextBytes)).value_or("");
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const ManyTasks& changed) { print_statuses(tool, changed); });
}

}  // namespace

Verb note_verb() {
  return {"note",
          "Add a note to a task",
          {{"ID", "", "The task; - reads ids from stdin"}, {"TEXT", "", "The note; - reads stdin"}},
          note};
}

}  // namespace orcr::task_tool
