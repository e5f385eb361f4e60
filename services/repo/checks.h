// Runs gates, proofs, `setup` and `after_land`: in slots, under the shim.
#pragma once

#include <list>

#include "services/repo/lanes.h"
#include "services/repo/ledger.h"

namespace orcr::repo {

class Checks {
 public:
  // The merge queue goes first. A chore, such as `setup`, takes no slot.
  enum class Rank : uint8_t { landing, task, chore };

  Checks(Loop& loop, Ledger& ledger);

  // `id` names the run. Asked for again after a restart, one in a task's worktree or the user's checkout is
  // picked up where it is.
  void start(const std::string& id, RepoCheck request, Rank rank, Then<CheckResult> done);
  // Each still answers, as inconclusive, once its processes are gone.
  void cancel(const std::string& id);
  void cancel_for(const Site& site);

  [[nodiscard]] bool has_spare_slot(const Recipe& recipe) const;

  // Ends whatever an earlier life of this service left running there.
  void clear(const os::Job& job, Action then);

 private:
  struct Run;
  using Handle = std::shared_ptr<Run>;

  void queue_for_slot(const Handle& run);
  void grant_slots();
  void begin(const Handle& run);
  void furnish(const Handle& run);
  void set_up(const Handle& run);
  void execute(const Handle& run, const Strings& commands, const std::string& label, Then<CheckResult> then);
  void conclude(const Handle& run);
  void follow(const Handle& run, Then<CheckResult> then);
  void remember(const Run& run, const CheckResult& result);
  void finish(const Handle& run, Result<CheckResult> result);
  void stop(const Handle& run);

  Loop& loop_;
  Ledger& ledger_;
  std::list<Handle> runs_;  // In order of arrival.
};

}  // namespace orcr::repo
