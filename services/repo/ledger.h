// The repo service's database: the worktree pool, gate verdicts and landing records.
#pragma once

#include <set>

#include "common/service/store.h"
#include "services/repo/worktree.h"

namespace orcr::repo {

// For workers; for gates, which no agent enters; for `agent run --worktree`.
ORCR_ENUM(Use, task, clean, own);

struct Pooled {
  Worktree worktree;
  Use use = Use::task;
  std::optional<std::string> holder;  // The task, or the branch of an agent's own worktree.
  bool ready = false;                 // It holds the holder's work, not someone else's leavings.
};

struct Verdict {
  bool passed = false;
  bool failed = false;
};

class Ledger {
 public:
  static Migrations migrations();
  Ledger(Store& store, Path folder);

  Store& store() { return store_; }
  [[nodiscard]] Path folder_of(const Project& project) const { return folder_ / project.id; }

  std::optional<Pooled> held_by(const Project& project, const std::string& holder, Use use = Use::task);
  // The one that it holds, else an idle one, else a new one.
  Pooled take(const Project& project, const std::string& holder, Use use);
  void mark_ready(const Worktree& worktree);
  void give_back(const Worktree& worktree);
  void forget(const Worktree& worktree);
  std::vector<Pooled> pool_of(const Project& project);
  // Keeps it from being handed out while it is removed.
  void retire(const Worktree& worktree) { retiring_.insert(worktree.number); }
  // Gates do not outlive the service that waits for them. Returns their worktrees.
  std::vector<Worktree> give_back_clean();

  Verdict verdict(const std::string& key);
  void record(const std::string& key, Verdict verdict);

  // Written before the branch moves, and kept until the task has been closed.
  void record_landing(const Site& site, const std::string& commit);
  Strings landings(const Site& site);
  void forget_landings(const Site& site);

 private:
  std::vector<Pooled> select(std::string_view condition, db::Params params);
  void run(std::string_view sql, db::Params params);

  Store& store_;
  Path folder_;
  std::set<int> retiring_;
};

}  // namespace orcr::repo
