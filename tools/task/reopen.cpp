#include "tools/task/editing.h"

namespace orcr::task_tool {

Verb reopen_verb() {
  return {"reopen", "Open tasks that are closed, removed or set aside", {kIds}, [](Tool& tool) {
            return update_targets(tool, {.status = TaskStatus::open});
          }};
}

}  // namespace orcr::task_tool
