#include "tools/task/listing.h"

namespace orcr::task_tool {

Verb blocked_verb() {
  return {"blocked", "List the tasks that are set aside or waiting, with the cause", with_filter_options(),
          [](Tool& tool) { return print_matches(tool, {.view = TaskView::blocked}, "nothing is blocked"); }};
}

}  // namespace orcr::task_tool
