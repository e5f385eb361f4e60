#include "common/protocol/task_storage.h"
#include "tools/task/verbs.h"

namespace orcr::task_tool {
namespace {

Status check(Tool& tool) {
  return tool.show(TaskCheck(), [&](const StoreHealth& health) {
    tool.line("ok: {} tasks in {}", health.tasks, health.path);
    for (const std::string& backup : health.backups) tool.line("backup: {}", backup);
  });
}

}  // namespace

Verb check_verb() { return {"check", "Verify the task store, and list its backups", {}, check}; }

}  // namespace orcr::task_tool
