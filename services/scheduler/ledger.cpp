#include "services/scheduler/ledger.h"

#include <unistd.h>

namespace orcr::scheduler {
namespace {

constexpr auto kMigrations = std::to_array<std::string_view>({R"(
  CREATE TABLE loops (id INTEGER PRIMARY KEY, uuid TEXT NOT NULL UNIQUE, name TEXT NOT NULL, ended INTEGER NOT NULL,
                      due_at INTEGER, record BLOB NOT NULL);
  CREATE INDEX loops_by_name ON loops (name);
  CREATE INDEX loops_by_due ON loops (due_at) WHERE due_at IS NOT NULL;
  CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, uuid TEXT NOT NULL UNIQUE, loop TEXT NOT NULL,
                     run_id TEXT NOT NULL, due_at INTEGER NOT NULL, ended_at INTEGER, record BLOB NOT NULL);
  CREATE INDEX runs_by_loop ON runs (loop, ended_at);
  CREATE INDEX runs_by_end ON runs (ended_at);
  CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, loop TEXT NOT NULL, run TEXT NOT NULL,
                      ts INTEGER NOT NULL, text TEXT NOT NULL);
  CREATE INDEX notes_by_loop ON notes (loop);
)"});

}  // namespace

Migrations migrations() { return kMigrations; }

void Ledger::save(const LoopInfo& loop) {
  const std::optional<Timestamp> due = loop.status == LoopStatus::active ? loop.next_fire_at : std::nullopt;
  store_.write([&] {
    db_.run(
        "INSERT INTO loops (uuid, name, ended, due_at, record) VALUES (?1, ?2, ?3, ?4, ?5)"
        " ON CONFLICT (uuid) DO UPDATE SET ended = ?3, due_at = ?4, record = ?5",
        {loop.uuid, loop.name, loop.status == LoopStatus::ended, due, wire::pack(loop)});
  });
}

void Ledger::save(const StoredRun& run) {
  store_.write([&] {
    db_.run(
        "INSERT INTO runs (uuid, loop, run_id, due_at, ended_at, record) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
        " ON CONFLICT (uuid) DO UPDATE SET ended_at = ?5, record = ?6",
        {run.run.uuid, run.run.loop_uuid, run.run.run_id, run.run.due_at, run.run.ended_at, wire::pack(run)});
  });
}

LoopInfo Ledger::loop(const std::string& uuid) {
  return db_.one<LoopInfo>("SELECT record FROM loops WHERE uuid = ?", {uuid}).value();
}

Result<LoopInfo> Ledger::loop_named(const std::string& name) {
  if (auto loop =
          db_.one<LoopInfo>("SELECT record FROM loops WHERE name = ? ORDER BY id DESC LIMIT 1", {name}))
    return std::move(*loop);
  return not_found("there is no loop " + name + "; see: orcr loop ls --all");
}

std::vector<LoopInfo> Ledger::loops(bool with_ended) {
  return db_.all<LoopInfo>("SELECT record FROM loops WHERE ended <= ? ORDER BY id", {with_ended});
}

std::optional<LoopInfo> Ledger::next_due() {
  return db_.one<LoopInfo>("SELECT record FROM loops WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1");
}

Result<StoredRun> Ledger::run(const LoopInfo& loop, const std::string& id) {
  const char* sql = contains(id, "-") ? "SELECT record FROM runs WHERE uuid = ?2 AND +loop = ?1"
                                      : "SELECT record FROM runs WHERE loop = ?1 AND run_id = ?2";
  if (auto run = db_.one<StoredRun>(sql, {loop.uuid, id})) return std::move(*run);
  return not_found(loop.name + " has no run " + id + "; see: orcr loop run ls --all " + loop.name);
}

std::vector<StoredRun> Ledger::runs(const std::string& loop_uuid) {
  return db_.all<StoredRun>("SELECT record FROM runs WHERE loop = ? ORDER BY id", {loop_uuid});
}

std::vector<StoredRun> Ledger::open_runs(const std::string& loop_uuid) {
  return db_.all<StoredRun>("SELECT record FROM runs WHERE loop = ? AND ended_at IS NULL ORDER BY due_at, id",
                            {loop_uuid});
}

std::vector<StoredRun> Ledger::open_runs_named(const std::string& name) {
  return db_.all<StoredRun>(
      "SELECT runs.record FROM loops CROSS JOIN runs ON loop = loops.uuid WHERE name = ? AND ended_at IS "
      "NULL",
      {name});
}

std::vector<StoredRun> Ledger::all_open_runs() {
  return db_.all<StoredRun>("SELECT record FROM runs WHERE ended_at IS NULL ORDER BY id");
}

void Ledger::forget_runs_before(Timestamp time) {
  store_.write([&] {
    for (const StoredRun& old :
         db_.all<StoredRun>("SELECT record FROM runs WHERE ended_at < ? LIMIT 4", {time})) {
      const Path folder = folder_of(old.run);
      for (const Path& entry : os::entries_of(folder)) {
        const std::string name = entry.filename();
        if (name == ".orcr" || name.starts_with("run.log")) os::remove_tree(entry);
      }
      rmdir(folder.c_str());
      db_.run("DELETE FROM runs WHERE uuid = ?", {old.run.uuid});
    }
    db_.run("DELETE FROM notes WHERE id < (SELECT min(id) FROM notes) + 32 AND ts < ?", {time});
  });
}

}  // namespace orcr::scheduler
