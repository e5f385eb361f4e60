// Hands out worktrees, and takes them back.
#pragma once

#include "common/service/turns.h"
#include "services/repo/checks.h"

namespace orcr::repo {

class Workspaces {
 public:
  Workspaces(Loop& loop, Ledger& ledger, Checks& checks, Lanes& lanes, Turns& cores)
      : loop_(loop), ledger_(ledger), checks_(checks), lanes_(lanes), cores_(cores) {}

  void prepare(const RepoPrepare& request, const Then<Workspace>& done);
  void collect(const RepoCollect& request, const Then<Change>& done);
  void release(const RepoRelease& request, const Then<Released>& done);
  void branch_out(const RepoBranchOut& request, const std::string& request_id, const Then<OwnWorktree>& done);
  void clean_up(const RepoCleanup& request, const Then<Removals>& done);

 private:
  void check_out(const RepoPrepare& request, const Action& end_turn, const Then<Workspace>& done);
  void set_up(const Site& site, const Workspace& workspace, const Then<Workspace>& done);
  void give_back(const Site& site, const Worktree& worktree);
  void discard(const Site& site, const Pooled& pooled, const Then<Removals>& done);

  Loop& loop_;
  Ledger& ledger_;
  Checks& checks_;
  Lanes& lanes_;
  Turns& cores_;
};

}  // namespace orcr::repo
