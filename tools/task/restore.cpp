#include "common/git/project.h"
#include "common/protocol/task_storage.h"
#include "tools/task/verbs.h"

namespace orcr::task_tool {
namespace {

Status restore(Tool& tool) {
  TaskRestore request{.caller_role = os::variable("ORCR_ROLE")};
  request.project = ORCR_TRY(git::current_project());
  if (const auto file = tool.value("FILE"))
    request.file = std::filesystem::absolute(*file).lexically_normal();
  return tool.show(std::move(request), [&](const Restoration& done) {
    for (const std::string& warning : done.warnings) Tool::warn(warning);
    tool.line("{} from {}; this project has {} tasks", done.rebuilt ? "rebuilt the store" : "restored",
              done.from, done.tasks);
    if (done.saved)
      tool.line("{} {}", done.rebuilt ? "the damaged file is kept as" : "undo with: orcr task restore",
                *done.saved);
  });
}

}  // namespace

Verb restore_verb() {
  return {"restore",
          "Rebuild a damaged store, or take this project back to a backup",
          {{"FILE?", "", "A backup; by default the newest"}},
          restore};
}

}  // namespace orcr::task_tool
