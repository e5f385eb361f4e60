#include "common/protocol/task_storage.h"
#include "tools/task/verbs.h"

namespace orcr::task_tool {

Verb backup_verb() {
  return {"backup", "Back up every project's tasks now, and print the file's path", {}, [](Tool& tool) {
            return tool.show(TaskBackup(), [&](const TaskFile& backup) { tool.line("{}", backup.path); });
          }};
}

}  // namespace orcr::task_tool
