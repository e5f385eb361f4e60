// The requests that change a few tasks.
#pragma once

#include "services/tasks/changes.h"

namespace orcr::tasks {

Result<OneTask> create(TaskStore& store, const TaskCreate& request);
Result<ManyTasks> update(TaskStore& store, const TaskUpdate& request);
Result<ManyTasks> note(TaskStore& store, const TaskNote& request);
Result<ManyTasks> remove(TaskStore& store, const TaskRemove& request);
Result<OneTask> depend(TaskStore& store, const TaskDepend& request);

}  // namespace orcr::tasks
