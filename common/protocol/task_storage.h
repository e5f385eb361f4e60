// Moving tasks in and out of the store in bulk. Files are named by absolute paths.
#pragma once

#include "common/protocol/tasks.h"

namespace orcr {

inline Status check_import_size(size_t bytes) {
  if (bytes <= size_t{1} << 30) return {};
  return invalid_request("too_large", "an import takes at most 1 GiB; split the file");
}

struct ImportReport {
  int64_t created = 0;
  int64_t updated = 0;
  int64_t unchanged = 0;
  int64_t skipped = 0;  // Tombstones, records that are not tasks, and the losers among repeated ids.
  Strings warnings;
  ORCR_FIELDS(ImportReport, created, updated, unchanged, skipped, warnings);
};

struct TaskImport {
  // Repeating an import changes nothing, so it needs no stored reply.
  static constexpr Method kMethod{"task.import", Effect::idempotent,
                                  "Merge a JSON Lines file, all or nothing.", Patience::waits};
  using Response = ImportReport;
  Project project;
  std::string file;
  std::optional<std::string> caller_task;
  ORCR_FIELDS(TaskImport, project, file, caller_task);
};

struct ImportProgress {
  std::string stage;  // "read" or "stored"
  int64_t records = 0;
  ORCR_FIELDS(ImportProgress, stage, records);
};

struct TaskImportProgress {
  static constexpr Method kMethod{"task.import_progress", Effect::reads,
                                  "Wait for the next step of a long import of that file.", Patience::waits};
  using Response = ImportProgress;
  std::string file;
  ORCR_FIELDS(TaskImportProgress, file);
};

struct TaskFile {
  std::string path;
  int64_t tasks = 0;
  ORCR_FIELDS(TaskFile, path, tasks);
};

struct TaskExport {
  static constexpr Method kMethod{"task.export", Effect::reads, "Write every task to a JSON Lines file.",
                                  Patience::waits};
  using Response = TaskFile;
  Project project;
  std::string file;
  ORCR_FIELDS(TaskExport, project, file);
};

struct TaskBackup {
  static constexpr Method kMethod{"task.backup", Effect::reads, "Make and verify a backup of every project.",
                                  Patience::waits};
  using Response = TaskFile;
  ORCR_FIELDS(TaskBackup);
};

// An automatic backup was made. It changes no task, so its kind is outside "task.*". Its `ref` is "tasks".
struct StoreBackedUp {
  static constexpr std::string_view kKind = "store.backed_up";
  std::string path;
  int64_t tasks = 0;
  ORCR_FIELDS(StoreBackedUp, path, tasks);
};

struct StoreHealth {
  std::string path;
  int64_t tasks = 0;
  Strings backups;  // The newest first.
  ORCR_FIELDS(StoreHealth, path, tasks, backups);
};

// Damage is `environment_error`/`store_open_failed`.
struct TaskCheck {
  static constexpr Method kMethod{"task.check", Effect::reads, "Verify the whole store.", Patience::waits};
  using Response = StoreHealth;
  ORCR_FIELDS(TaskCheck);
};

struct Restoration {
  std::string from;
  std::optional<std::string> saved;  // What it replaced.
  bool rebuilt = false;              // The store was damaged, and every project was recovered.
  int64_t tasks = 0;                 // In this project, afterwards.
  Strings warnings;
  ORCR_FIELDS(Restoration, from, saved, rebuilt, tasks, warnings);
};

struct TaskRestore {
  static constexpr Method kMethod{"task.restore", Effect::writes,
                                  "Rebuild a damaged store, or take one project back to a backup.",
                                  Patience::waits};
  using Response = Restoration;
  Project project;
  std::optional<std::string> file;
  std::optional<std::string> caller_role;  // A swarm's agents may not restore.
  ORCR_FIELDS(TaskRestore, project, file, caller_role);
};

}  // namespace orcr
