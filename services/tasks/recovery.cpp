#include "services/tasks/recovery.h"

#include <fmt/format.h>

#include "services/tasks/schema.h"
#include "services/tasks/transfer.h"
#include "services/tasks/verify.h"

namespace orcr::tasks {
namespace {

Path rebuilt_file(const Archive& archive) {
  return archive.store_file().parent_path() / "rebuilding/tasks.db";
}

Status check_backup(const Path& file) {
  if (!os::exists(file))
    return not_found(fmt::format("no backup {}; `orcr task check` lists them", file.string()));
  const auto sound = verify(file);
  if (sound) return {};
  return invalid_request("bad_backup",
                         fmt::format("{} is not a sound backup ({}); choose another, or use `orcr task "
                                     "import` for an export",
                                     file.string(), sound.error().message));
}

std::optional<Backup> newest_sound(const std::vector<Backup>& backups, Strings& warnings) {
  for (const Backup& backup : backups) {
    const auto sound = verify(backup.path);
    if (sound) return backup;
    warnings.push_back(fmt::format("passed over {}: {}", backup.path.string(), sound.error().message));
  }
  return std::nullopt;
}

Result<Batch> project_in(const Path& backup, const Project& project) {
  db::Database db(backup, db::Database::Access::read_only);
  Batch batch;
  each_task(Backlog(db, project.id), [&](Task task) { batch.add({std::move(task), Record::Origin::orcr}); });
  if (!batch.entries.empty()) return batch;
  return not_found(
      fmt::format("{} holds no task of this project, so nothing was restored; `orcr task check` lists "
                  "the backups",
                  backup.string()));
}

int64_t tasks_in(db::Database& db, const Project& project) {
  return db.one<int64_t>("SELECT count(*) FROM tasks WHERE project = ?", {Backlog(db, project.id).project()})
      .value_or(0);
}

Status replay_logs(TaskStore& store, const Archive& archive, const std::string& since, Strings& warnings) {
  for (const auto& [project, logs] : archive.logs_since(since)) {
    Batch batch;
    // The log is not synced, so a power cut may have torn a line.
    for (const Path& log : logs) ORCR_CHECK(batch.read(log, Batch::BadLines::skipped));
    if (const auto loaded = load(store, {project, ""}, std::move(batch)); !loaded) {
      warnings.push_back(
          fmt::format("the changes in {} are not back: {}", logs.back().string(), loaded.error().message));
    }
  }
  return {};
}

Status rename_if_there(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) == 0 || errno == ENOENT) return {};
  return system_error("move " + from + " to " + to);
}

}  // namespace

Status with_own_connection(const Path& file, const Archive* log_to,
                           const std::function<Status(TaskStore&)>& work) {
  const std::unique_ptr<Store> store = ORCR_TRY(Store::open(file, kMigrations));
  store->db().script("PRAGMA cache_size = -65536");
  TaskStore tasks{store.get(), log_to};
  ORCR_CHECK(store->write([&] { return work(tasks); }));
  store->commit();
  return {};
}

Result<Restoration> rewind_project(const Archive& archive, const TaskRestore& request) {
  Restoration done;
  if (request.file) {
    ORCR_CHECK(check_backup(*request.file));
    done.from = *request.file;
  } else {
    std::vector<Backup> backups = archive.backups();
    std::erase_if(backups, [](const Backup& backup) { return backup.kind == BackupKind::replaced; });
    const auto newest = newest_sound(backups, done.warnings);
    if (!newest) return not_found("there is no backup to restore; `orcr task backup` makes one");
    done.from = newest->path;
  }
  Batch batch = ORCR_TRY(project_in(done.from, request.project));
  done.saved = ORCR_TRY(archive.back_up(BackupKind::replaced)).path;
  ORCR_CHECK(with_own_connection(archive.store_file(), nullptr, [&](TaskStore& store) -> Status {
    done.tasks = ORCR_TRY(load(store, request.project, std::move(batch), {.replace = true})).created;
    return {};
  }));
  archive.retire_logs_of(request.project.id);
  if (const auto after = archive.back_up(BackupKind::restored); !after)
    done.warnings.push_back(after.error().message);
  return done;
}

Result<Restoration> rebuild(const Archive& archive, const TaskRestore& request,
                            const std::string& request_id) {
  if (request.file) ORCR_CHECK(check_backup(*request.file));
  Restoration done{.rebuilt = true};
  auto base = newest_sound(archive.backups(), done.warnings);
  if (!base && request.file) base = {.path = *request.file};
  if (!base && archive.logs_since("").empty()) {
    return not_found(fmt::format("{} holds no sound backup; name one, or see orcr-recovery(7)",
                                 archive.folder().string()));
  }
  if (!base)
    done.warnings.emplace_back("there is no sound backup, so only the tasks in the change logs are back");
  done.from = request.file.value_or(base ? base->path : archive.folder());
  if (os::exists(archive.store_file()))
    done.saved = archive.folder() / fmt::format("tasks-{}.damaged", stamp_of(now()));

  // Naming the newest backup asks for no more than the rebuild itself.
  const bool rewinds = request.file && base && *request.file != base->path;
  const Path file = rebuilt_file(archive);
  os::remove_tree(file.parent_path());
  ORCR_CHECK(os::make_directories(file.parent_path()));
  if (base) ORCR_CHECK(os::write_file(file, ORCR_TRY(os::read_file(base->path, SIZE_MAX)), os::Sync::yes));
  ORCR_CHECK(with_own_connection(file, nullptr, [&](TaskStore& store) -> Status {
    store.store->start_new_epoch();
    ORCR_CHECK(replay_logs(store, archive, base ? base->stamp : "", done.warnings));
    if (rewinds) {
      ORCR_CHECK(load(store, request.project, ORCR_TRY(project_in(*request.file, request.project)),
                      {.replace = true}));
    }
    for (const std::string& id : store.store->db().all<std::string>("SELECT id FROM projects")) {
      store.store->emit(id, TasksLoaded{id});
    }
    done.tasks = tasks_in(store.store->db(), request.project);
    store.store->remember_reply(request_id, wire::pack(done));
    return {};
  }));
  ORCR_CHECK(archive.back_up(BackupKind::restored, file));
  if (rewinds) archive.retire_logs_of(request.project.id);
  return done;
}

Status install_rebuilt(const Archive& archive, const Restoration& rebuilt) {
  const std::string store = archive.store_file();
  const std::string saved = rebuilt.saved.value_or(archive.folder() / "tasks.damaged");
  ORCR_CHECK(os::make_directories(archive.folder()));
  for (const char* part : {"", "-wal", "-shm"}) ORCR_CHECK(rename_if_there(store + part, saved + part));
  ORCR_CHECK(rename_if_there(rebuilt_file(archive), store));
  os::remove_tree(rebuilt_file(archive).parent_path());
  return {};
}

}  // namespace orcr::tasks
