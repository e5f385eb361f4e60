#include "tools/task/editing.h"

namespace orcr::task_tool {

Verb close_verb() {
  return {"close", "Close tasks", {kIds, {"--reason", "TEXT", "Why"}}, [](Tool& tool) {
            return update_targets(tool, {.status = TaskStatus::closed, .reason = tool.value("--reason")});
          }};
}

}  // namespace orcr::task_tool
