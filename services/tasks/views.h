// The requests that only read.
#pragma once

#include "common/protocol/task_views.h"
#include "services/tasks/backlog.h"

namespace orcr::tasks {

// ManyTasks, from records that are stored just as they are sent.
struct PackedTasks {
  wire::Raw tasks;
  ORCR_FIELDS(PackedTasks, tasks);
};
struct PackedTaskList : TaskList {
  using Response = PackedTasks;
};

Result<ManyTasks> show(db::Database& db, const TaskShow& request);
Result<PackedTasks> list(db::Database& db, const PackedTaskList& request);
Result<TaskLines> list_lines(db::Database& db, const TaskListLines& request);
Result<ManyTasks> graph(db::Database& db, const TaskGraph& request);
Result<TaskCounts> count(db::Database& db, const TaskCount& request);

// Whether the answer takes the same short time however large the store is.
bool is_quick(const TaskFilter& filter);

}  // namespace orcr::tasks
