#include "services/tasks/server.h"

#include <malloc.h>

#include <algorithm>

#include "services/tasks/claims.h"
#include "services/tasks/commands.h"
#include "services/tasks/recovery.h"
#include "services/tasks/schema.h"
#include "services/tasks/transfer.h"
#include "services/tasks/validation.h"
#include "services/tasks/verify.h"
#include "services/tasks/views.h"

namespace orcr::tasks {
namespace {

constexpr Duration kBackupInterval = hours(1);
constexpr Duration kBackupRetry = minutes(1);
constexpr size_t kMostQuickIds = 100;

constexpr auto kAlwaysSlow = [](const auto& /*request*/) { return false; };

}  // namespace

template <class Work>
auto Server::guarded(const Work& work) const -> decltype(work()) {
  try {
    return work();
  } catch (const db::Failure& failure) {
    if (failure.is_damage()) return archive_.damage(failure.what());
    return server_error(
        "store_failed",
        fmt::format("the task store failed, and nothing was changed: {}; see: orcr task check",
                    failure.what()));
  } catch (const std::bad_alloc&) {
    return server_error(
        "out_of_memory",
        "the tasks service ran out of memory, and nothing was changed; import or ask for less at a time");
  }
}

template <Request R, class Handler>
void Server::offer(Handler handler) {
  service_->on_later<R>([this, handler](const R& request, const Reply<typename R::Response>& reply) {
    if constexpr (requires { request.project; }) {
      if (const Status named = validate(request.project); !named) return reply(named.error());
    }
    if (unopened_ && !std::is_same_v<R, TaskRestore>) return reply(*unopened_);
    handler(request, reply);
  });
}

template <Request R>
void Server::offer_write(Result<typename R::Response> (*change)(TaskStore&, const R&)) {
  offer<R>([this, change](const R& request, const auto& reply) {
    store_.store->after_commit([this] { back_up_if_due(); });
    reply(guarded([&] { return change(store_, request); }));
  });
}

template <Request R>
void Server::offer_read(Result<typename R::Response> (*read)(db::Database&, const R&),
                        bool (*is_quick)(const R&)) {
  offer<R>([this, read, is_quick](const R& request, const auto& reply) {
    if (is_quick(request)) return reply(guarded([&] { return read(store_.store->db(), request); }));
    const auto on_snapshot = [this, read, request] {
      db::Database db(archive_.store_file(), db::Database::Access::read_only);
      db.script("PRAGMA mmap_size = 1073741824; BEGIN");
      return read(db, request);
    };
    slow_reads_.run(reply, [this, on_snapshot] { return guarded(on_snapshot); });
  });
}

template <class Work, class Then>
void Server::exclusively(const Work& work, const Then& done) {
  exclusive_work_.emplace_back([this, work, done] {
    service_->loop().offload([this, work] { return guarded(work); },
                             [this, done](const auto& result) {
                               ++store_.shape;
                               done(result);
                               exclusive_work_.pop_front();
                               start_exclusive_work();
                             });
  });
  // Not at once: the request's own transaction may still be open.
  if (exclusive_work_.size() == 1) service_->loop().soon([this] { start_exclusive_work(); });
}

void Server::start_exclusive_work() {
  if (exclusive_work_.empty()) {
    announce_backup();
    malloc_trim(0);
    return;
  }
  writes_held_ = service_->hold_writes();
  exclusive_work_.front()();
}

Server::Server(Service& service)
    : service_(&service), archive_(service.store_file(), service.home().root() / "backups") {
  if (const auto opened = service.open_store(kMigrations)) {
    store_.store = *opened;
  } else {
    const bool is_newer = opened.error().detail("cause") == "store_version_mismatch";
    unopened_ = is_newer ? opened.error() : archive_.damage(opened.error().detail("problem"));
    log::error("{}", unopened_->message);
  }

  service.explain_damage([this](std::string_view problem) { return archive_.damage(problem); });

  offer_write(create);
  offer_write(update);
  offer_write(note);
  offer_write<TaskRemove>(remove);
  offer_write(depend);
  offer_write(claim);
  offer_write(report);
  offer_write(settle_epic);

  offer_read<TaskShow>(show, [](const auto& request) { return request.ids.size() <= kMostQuickIds; });
  offer_read<PackedTaskList>(list, [](const auto& request) { return is_quick(request.filter); });
  offer_read<TaskListLines>(list_lines, [](const auto& request) { return is_quick(request.filter); });
  offer_read<TaskClaims>(claims_of, [](const auto& /*request*/) { return true; });
  offer_read<TaskGraph>(graph, kAlwaysSlow);
  offer_read<TaskCount>(count, kAlwaysSlow);
  offer_read<TaskExport>(export_tasks, kAlwaysSlow);
  offer<TaskCandidates>([this](const auto& request, const auto& reply) {
    reply(guarded([&] { return ranking_.candidates(store_, request); }));
  });

  offer<TaskImport>([this](const auto& request, const auto& reply) { import(request, reply); });
  offer<TaskImportProgress>([this](const auto& request, const auto& reply) {
    std::erase_if(progress_watchers_, [](const auto& watcher) { return !watcher.second.is_open(); });
    progress_watchers_.emplace(request.file, reply);
  });
  offer<TaskRestore>([this](const auto& request, const auto& reply) { restore(request, reply); });
  offer<TaskBackup>([this](const auto& /*request*/, const auto& reply) {
    slow_reads_.run(reply, [this] { return archive_.back_up(BackupKind::manual); });
  });
  offer<TaskCheck>([this](const auto& /*request*/, const auto& reply) {
    slow_reads_.run(reply, [this] { return archive_.check(); });
  });
}

void Server::import(const TaskImport& request, const Reply<ImportReport>& reply) {
  const auto batch = std::make_shared<Batch>();
  const LoadOptions options{.caller_task = request.caller_task, .progress = progress_of(request.file)};
  const auto merge = [this, batch, options, project = request.project]() -> Result<ImportReport> {
    ImportReport report;
    ORCR_CHECK(with_own_connection(archive_.store_file(), &archive_, [&](TaskStore& store) -> Status {
      report = ORCR_TRY(load(store, project, std::move(*batch), options));
      return {};
    }));
    return report;
  };
  const auto finish = [this, reply](const Result<ImportReport>& report) {
    writes_held_ = {};
    reply(report);
    if (report) back_up_if_due();
  };
  slow_reads_.run(
      reply,
      [this, batch, options, file = request.file] {
        return guarded([&] { return batch->read(file, Batch::BadLines::refused, options.progress); });
      },
      [this, merge, finish, reply](const Status& read) {
        if (!read) return reply(read.error());
        if (reply.is_open()) exclusively(merge, finish);
      });
}

Progress Server::progress_of(const std::string& file) {
  return [this, file](const ImportProgress& progress) {
    service_->loop().soon([this, file, progress] {
      while (const auto watcher = progress_watchers_.extract(file)) watcher.mapped()(progress);
    });
  };
}

void Server::restore(const TaskRestore& request, const Reply<Restoration>& reply) {
  if (request.caller_role) {
    return reply(state_conflict("agent_refused", "a swarm's agents may not restore tasks; ask a person to"));
  }
  if (unopened_ && unopened_->detail("cause") == "store_version_mismatch" && !request.file)
    return reply(*unopened_);
  exclusively(
      [this, request, id = reply.id(), is_open = !unopened_] {
        return is_open && verify(archive_.store_file()) ? rewind_project(archive_, request)
                                                        : rebuild(archive_, request, id);
      },
      [this, reply](const Result<Restoration>& done) {
        const Status installed = done && done->rebuilt ? install_rebuilt(archive_, *done) : Status();
        if (done && done->rebuilt && installed) {
          log::info("rebuilt the task store from {}, and starts again", done->from);
          std::_Exit(0);
        }
        writes_held_ = {};
        reply(installed ? done : installed.error());
      });
}

// An event is a write, so it waits for any exclusive work.
void Server::announce_backup() {
  if (const auto made = std::exchange(unannounced_backup_, {}))
    store_.store->emit("tasks", StoreBackedUp{made->path, made->tasks});
}

// Changes are logged as they happen, so a backup can wait for the first change after it falls due.
void Server::back_up_if_due() {
  const Timestamp time = now();
  if (time < next_backup_look_) return;
  next_backup_look_ = time + kBackupRetry.ms;
  const std::vector<Backup> backups = archive_.backups();
  if (!backups.empty() && backups.front().stamp > stamp_of(time - kBackupInterval.ms)) return;
  service_->loop().offload([this] { return archive_.back_up(BackupKind::automatic); },
                           [this](const Result<TaskFile>& made) {
                             if (!made) return log::error("no automatic backup: {}", made.error().message);
                             unannounced_backup_ = *made;
                             if (exclusive_work_.empty()) announce_backup();
                           });
}

}  // namespace orcr::tasks
