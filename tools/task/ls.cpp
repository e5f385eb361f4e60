#include "tools/task/listing.h"

namespace orcr::task_tool {

Verb ls_verb() {
  return {"ls,list", "List the tasks that are not closed",
          with_filter_options({{"--removed", "", "List removed tasks instead"}}), [](Tool& tool) {
            return print_matches(
                tool, {.view = tool.has("--removed") ? TaskView::removed : TaskView::unclosed}, "no tasks");
          }};
}

}  // namespace orcr::task_tool
