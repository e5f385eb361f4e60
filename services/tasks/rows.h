// Writing a task's record, and the rows derived from it.
#pragma once

#include <functional>

#include "services/tasks/backlog.h"

namespace orcr::tasks {

struct Linked {
  std::optional<Key> parent;
  Keys new_dependencies;
};

// `before` is null for a new task. `key_of` is asked for the ids that the task names.
Linked write_rows(const Backlog& backlog, Key key, const Task* before, const Task& after,
                  const std::function<Key(const std::string&)>& key_of);

void erase_project_rows(const Backlog& backlog);

}  // namespace orcr::tasks
