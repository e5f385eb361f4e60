#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Status change_edge(Tool& tool, bool remove) {
  TaskDepend request{.id = tool.value("A").value_or(""),
                     .on = tool.value("B").value_or(""),
                     .remove = remove,
                     .caller_task = caller_task()};
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const OneTask& changed) {
    const Strings& ids = changed.task.depends_on;
    tool.line("{}\tdepends on {}", changed.task.id, ids.empty() ? "nothing" : join(ids, ", "));
  });
}

}  // namespace

Verb dep_verb() {
  const std::vector<cli::Option> operands{{"A", "", "The task that waits"},
                                          {"B", "", "The task that must close first"}};
  return {
      .name = "dep",
      .summary = "Change what a task waits for",
      .verbs = {{"add", "Make A wait for B", operands, [](Tool& tool) { return change_edge(tool, false); }},
                {"rm", "Let A no longer wait for B", operands,
                 [](Tool& tool) { return change_edge(tool, true); }}}};
}

}  // namespace orcr::task_tool
