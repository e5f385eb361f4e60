// Runs, from pending to ended.
#pragma once

#include <list>

#include "common/os/job.h"
#include "common/service/service.h"
#include "services/scheduler/ledger.h"

namespace orcr::scheduler {

class Runner {
 public:
  // Picks up the runs that were under way.
  Runner(Service& service, Ledger& ledger);

  LoopRun add(const LoopInfo& loop, LoopRunKind kind, Timestamp due_at, bool start_now);
  void start_pending(const LoopInfo& loop);
  // Cancels a pending run. Of a running one it bars new agents, ends its processes, then kills its agents.
  void stop(StoredRun run, LoopRunStatus as);
  void when_ended(Strings run_uuids, Action action);

  // Tells the agents service who may create agents beneath this name.
  void share_reservation(const std::string& name, Action then = {});

 private:
  struct Active {
    Watch call;
    Watch job;
    Watch folder;
    Watch timeout;
  };

  void start(const LoopInfo& loop, StoredRun& run);
  [[nodiscard]] Result<os::JobLaunch> launch_of(const LoopInfo& loop, const LoopRun& run) const;
  void follow(const StoredRun& run);
  void note_pid(const LoopRun& run);
  void on_exit(const LoopRun& run, const os::JobState& state);
  void finish(StoredRun run, LoopRunStatus status);
  StoredRun current(const LoopRun& run);
  [[nodiscard]] os::Job job_of(const LoopRun& run) const { return os::Job(ledger_.folder_of(run) / ".orcr"); }

  Service& service_;
  Ledger& ledger_;
  std::unordered_map<std::string, Active> active_;
  std::list<std::pair<Strings, Action>> waiting_;
};

}  // namespace orcr::scheduler
