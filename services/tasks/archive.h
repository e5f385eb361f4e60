// The folder of backups, and the log of what has changed since them. Any thread may use it.
#pragma once

#include <mutex>

#include "common/base/text.h"
#include "common/os/file.h"
#include "common/protocol/task_storage.h"

namespace orcr::tasks {

// `replaced` is the store just before a restore, and `restored` just after.
ORCR_ENUM(BackupKind, automatic, manual, replaced, restored);

struct Backup {
  std::string stamp;  // "20270104T113000.000Z"
  BackupKind kind = BackupKind::automatic;
  Path path;
};

std::string stamp_of(Timestamp time);

// Which of these backups, the newest first, are no longer kept.
std::vector<Backup> expired(const std::vector<Backup>& backups);

class Archive {
 public:
  Archive(Path store_file, Path folder) : store_file_(std::move(store_file)), folder_(std::move(folder)) {}

  [[nodiscard]] const Path& store_file() const { return store_file_; }
  [[nodiscard]] const Path& folder() const { return folder_; }

  // The newest first.
  [[nodiscard]] std::vector<Backup> backups() const;
  // Copies what is committed, verifies the copy, and only then rotates. Slow.
  Result<TaskFile> back_up(BackupKind kind, const std::optional<Path>& source = {}) const;
  // Verifies the store itself. Slow.
  Result<StoreHealth> check() const;

  // Takes lines as `export` writes them.
  void log(const std::string& project, const std::string& lines) const;
  // Each project's logs that may hold changes from that stamp on, the oldest first.
  [[nodiscard]] std::map<std::string, std::vector<Path>> logs_since(const std::string& stamp) const;
  // After a restore, so that no later rebuild brings back what it undid. They stay on disk until they expire.
  void retire_logs_of(const std::string& project) const;

  // The error for a damaged store, with the way out.
  [[nodiscard]] Error damage(std::string_view problem) const;

 private:
  void rotate() const;
  [[nodiscard]] Path logs() const { return folder_ / "changes"; }

  Path store_file_;
  Path folder_;
  mutable std::mutex copying_;
};

}  // namespace orcr::tasks
