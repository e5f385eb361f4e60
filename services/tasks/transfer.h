// Tasks into and out of the store, in bulk.
#pragma once

#include "services/tasks/batch.h"
#include "services/tasks/changes.h"

namespace orcr::tasks {

struct LoadOptions {
  bool replace = false;  // The project's tasks go first.
  std::optional<std::string> caller_task;
  Progress progress;
};

// Merges the batch into the project, all or nothing. A record replaces a task only if it is newer.
Result<ImportReport> load(TaskStore& store, const Project& project, Batch batch,
                          const LoadOptions& options = {});

// Every task, removed ones too, with its evidence, the oldest first.
void each_task(const Backlog& backlog, const std::function<void(Task)>& visit);

Result<TaskFile> export_tasks(db::Database& db, const TaskExport& request);

}  // namespace orcr::tasks
