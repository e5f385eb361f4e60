#include "tools/task/listing.h"

namespace orcr::task_tool {

Verb ready_verb() {
  return {"ready", "List the tasks that can start now", with_filter_options(), [](Tool& tool) {
            return print_matches(tool, {.view = TaskView::ready},
                                 "no task is ready; see `orcr task blocked`");
          }};
}

}  // namespace orcr::task_tool
