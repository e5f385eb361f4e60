#include "common/git/project.h"
#include "common/protocol/task_storage.h"
#include "tools/task/spool.h"
#include "tools/task/verbs.h"

namespace orcr::task_tool {
namespace {

Result<std::string> exported_lines(Tool& tool) {
  const Project project = ORCR_TRY(git::current_project());
  const Spool spool(*ORCR_TRY(tool.home()));
  ORCR_CHECK(tool.call(TaskExport{project, spool.path()}));
  return os::read_file(spool.path(), SIZE_MAX);
}

Status export_tasks(Tool& tool) {
  const std::string lines = ORCR_TRY(exported_lines(tool));
  ManyTasks all;
  if (tool.json()) {
    for (const std::string_view line : lines_of(lines))
      all.tasks.push_back(ORCR_TRY(wire::from_json<Task>(line)));
  }
  tool.result(all, [&](const ManyTasks& /*none*/) { tool.write(lines); });
  return {};
}

}  // namespace

Verb export_verb() {
  return {"export", "Print every task as JSON Lines, which `import` reads without loss", {}, export_tasks};
}

}  // namespace orcr::task_tool
