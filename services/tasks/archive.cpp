#include "services/tasks/archive.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/db/copy.h"
#include "common/db/database.h"
#include "common/service/log.h"
#include "services/tasks/verify.h"

namespace orcr::tasks {
namespace {

constexpr size_t kDayLength = 8;    // Of a stamp.
constexpr size_t kHourLength = 11;  // Of a stamp, and so of the start of a log's name.
constexpr size_t kKeptOfEachKind = 6;
constexpr size_t kDaysKept = 7;
constexpr size_t kBackupsWithLogs = 3;

std::vector<Path> sorted_files(const Path& folder) {
  std::vector<Path> files = os::entries_of(folder);
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::string stamp_of(Timestamp time) { return replace_all(replace_all(to_rfc3339(time), "-", ""), ":", ""); }

std::vector<Backup> expired(const std::vector<Backup>& backups) {
  std::map<BackupKind, size_t> seen;
  std::set<std::string> days;
  std::vector<Backup> old;
  for (const Backup& backup : backups) {
    const bool is_recent = ++seen[backup.kind] <= kKeptOfEachKind;
    const bool ends_a_day =
        days.insert(backup.stamp.substr(0, kDayLength)).second && days.size() <= kDaysKept;
    if (!is_recent && !ends_a_day) old.push_back(backup);
  }
  return old;
}

std::vector<Backup> Archive::backups() const {
  std::vector<Backup> found;
  for (const Path& path : sorted_files(folder_)) {
    const std::string name = path.stem();
    const auto parts = split(name, '-');
    if (path.extension() != ".db" || parts.size() != 3 || parts[0] != "tasks") continue;
    if (const auto kind = enum_named<BackupKind>(parts[2]))
      found.push_back({std::string(parts[1]), *kind, path});
  }
  std::ranges::reverse(found);
  return found;
}

Result<TaskFile> Archive::back_up(BackupKind kind, const std::optional<Path>& source) const {
  const std::scoped_lock lock(copying_);
  const Path path = folder_ / fmt::format("tasks-{}-{}.db", stamp_of(now()), name_of(kind));
  const Path partial = folder_ / "tasks.partial";
  if (Status copied = db::copy(source.value_or(store_file_), partial); !copied) {
    copied.error().message += "; see `orcr task check`";
    return copied.error();
  }
  const Result<int64_t> tasks = verify(partial);
  if (!tasks) {
    os::remove_tree(partial);
    return damage(tasks.error().message);
  }
  ORCR_CHECK(db::keep_copy(partial, path));
  rotate();
  return TaskFile{path, *tasks};
}

Result<StoreHealth> Archive::check() const {
  const auto tasks = verify(store_file_);
  if (!tasks) return damage(tasks.error().message);
  StoreHealth health{store_file_, *tasks};
  for (const Backup& backup : backups()) health.backups.push_back(backup.path);
  return health;
}

void Archive::rotate() const {
  const std::vector<Backup> all = backups();
  for (const Backup& backup : expired(all)) os::remove_tree(backup.path);
  if (all.size() < kBackupsWithLogs) return;
  const std::string first_hour = all[kBackupsWithLogs - 1].stamp.substr(0, kHourLength);
  for (const Path& log : sorted_files(logs())) {
    if (log.filename().string() < first_hour) os::remove_tree(log);
  }
}

void Archive::log(const std::string& project, const std::string& lines) const {
  const Path file = logs() / fmt::format("{}-{}.jsonl", stamp_of(now()).substr(0, kHourLength), project);
  const Status made = os::exists(logs()) ? Status() : os::make_directories(logs());
  log::if_failed(made ? os::append_file(file, lines) : made, "logging a change to the tasks");
}

std::map<std::string, std::vector<Path>> Archive::logs_since(const std::string& stamp) const {
  std::map<std::string, std::vector<Path>> found;
  for (const Path& log : sorted_files(logs())) {
    const std::string name = log.stem();
    if (log.extension() == ".jsonl" && name.size() > kHourLength && name >= stamp.substr(0, kHourLength))
      found[name.substr(kHourLength + 1)].push_back(log);
  }
  return found;
}

void Archive::retire_logs_of(const std::string& project) const {
  auto all = logs_since("");
  for (const Path& log : all[project]) {
    const std::string retired = fmt::format("{}.{}.undone", log.string(), stamp_of(now()));
    if (rename(log.c_str(), retired.c_str()) != 0)
      log::if_failed(system_error("move " + log.string()), "restoring");
  }
}

Error Archive::damage(std::string_view problem) const {
  const std::vector<Backup> all = backups();
  const std::string source =
      all.empty() ? "the backups and change logs in " + folder_.string()
                  : "the backup " + all.front().path.string() + " and the changes logged since";
  Error error = environment_error(
      "store_open_failed",
      fmt::format(
          "the task store {} is damaged ({}), and has been left as it is; `orcr task restore` rebuilds it "
          "from {}; see orcr-recovery(7)",
          store_file_.string(), problem, source));
  return all.empty() ? error : std::move(error).with("backup", all.front().path.string());
}

}  // namespace orcr::tasks
