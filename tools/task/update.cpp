#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Status update(Tool& tool) {
  TaskEdit edit = ORCR_TRY(read_field_options(tool));
  edit.title = tool.value("--title");
  edit.status = ORCR_TRY(tool.choice<TaskStatus>("--status"));
  edit.reason = tool.value("--reason");
  edit.remove_areas = tool.values("--remove-area");
  edit.remove_labels = tool.values("--remove-label");
  if (wire::pack(edit) == wire::pack(TaskEdit())) {
    return invalid_request("nothing_to_do", "no change was given; see `orcr task update --help`");
  }
  return update_targets(tool, std::move(edit));
}

}  // namespace

Verb update_verb() {
  return {"update", "Change tasks",
          with_field_options(
              {kIds,
               {"--title", "TITLE", "A new title"},
               {"--status", "STATUS", "open (which renews the attempts), in_progress, blocked or closed",
                cli::kChoicesOf<TaskStatus>},
               {"--reason", "TEXT", "Why it is blocked or closed"},
               {"--remove-area", "AREA...", "Take an area off"},
               {"--remove-label", "LABEL...", "Take a label off"}}),
          update};
}

}  // namespace orcr::task_tool
