// Loops, their runs, and the notes of what orcr did with them.
#pragma once

#include "common/os/home.h"
#include "common/protocol/loops.h"
#include "common/service/store.h"

namespace orcr::scheduler {

struct StoredRun {
  LoopRun run;
  std::optional<LoopRunStatus> stopping_as;  // What a stop that is under way makes of it.
  int64_t awake_at_start = 0;
  ORCR_FIELDS(StoredRun, run, stopping_as, awake_at_start);

  [[nodiscard]] bool has_ended() const { return run.status > LoopRunStatus::stopping; }
};

Migrations migrations();

class Ledger {
 public:
  Ledger(Store& store, const Home& home) : store_(store), db_(store.db()), home_(home) {}

  void save(const LoopInfo& loop);
  void save(const StoredRun& run);

  LoopInfo loop(const std::string& uuid);
  // The one that has not ended, or else the newest.
  Result<LoopInfo> loop_named(const std::string& name);
  std::vector<LoopInfo> loops(bool with_ended);
  // Those that have not ended.
  int64_t count_loops() { return db_.one<int64_t>("SELECT count(*) FROM loops WHERE NOT ended").value_or(0); }
  std::optional<LoopInfo> next_due();

  // By run id or uuid.
  Result<StoredRun> run(const LoopInfo& loop, const std::string& id);
  std::vector<StoredRun> runs(const std::string& loop_uuid);
  // Earliest due first.
  std::vector<StoredRun> open_runs(const std::string& loop_uuid);
  std::vector<StoredRun> open_runs_named(const std::string& name);
  std::vector<StoredRun> all_open_runs();
  // A few of them, with their logs.
  void forget_runs_before(Timestamp time);

  // An event, which `loop logs` shows too.
  template <Event E>
  void note(const std::string& loop_uuid, const std::string& run_id, const std::string& ref, const E& event) {
    store_.emit(ref, event);
    db_.run("INSERT INTO notes (loop, run, ts, text) VALUES (?, ?, ?, ?)",
            {loop_uuid, run_id, now(), std::string(E::kKind) + ": " + wire::to_json(event)});
    if (on_note) on_note(loop_uuid);
  }
  std::function<void(const std::string& loop_uuid)> on_note;

  [[nodiscard]] Path folder_of(const LoopRun& run) const { return home_.data() / run.path; }
  // Private, and outside the database, as it may hold secrets.
  [[nodiscard]] Path environment_file(const std::string& loop_uuid) const {
    return home_.state() / "loops" / loop_uuid;
  }

  Store& store() { return store_; }

 private:
  Store& store_;
  db::Database& db_;
  const Home& home_;
};

}  // namespace orcr::scheduler
