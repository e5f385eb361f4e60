// The branch that work lands on, and the user's working trees around it. Everything here blocks.
#pragma once

#include "services/repo/objects.h"

namespace orcr::repo {

Result<GitSetup> inspect(const RepoInspect& request);
std::string digest_of_hooks(const Objects& objects, const Path& folder);

std::string short_ref(const std::string& branch_ref);
Result<std::string> tip_of(const Objects& objects, const Site& site);
// Creates the target if it is missing, and then says so.
Result<std::optional<std::string>> ensure_target(const Objects& objects, const Site& site);

struct WorkingTree {
  Path top;
  Path git_dir;
  std::string branch_ref;  // "" if detached.
};
// All of them, or those that have this branch checked out.
std::vector<WorkingTree> working_trees(const Objects& objects, const Project& project,
                                       const std::optional<std::string>& ref = {});

// What stands between the target and a landing.
class Obstacles {
 public:
  Obstacles(const Objects& objects, const Site& site);

  // A working tree is rebasing, merging or bisecting the branch, or a lock that a landing needs is held.
  [[nodiscard]] const std::optional<std::string>& busy() const { return busy_; }
  // Where the branch is checked out.
  [[nodiscard]] const std::optional<WorkingTree>& checkout() const { return checkout_; }
  // The above, or else a file of the user's that the change would overwrite.
  Result<std::optional<std::string>> facing(const std::vector<ChangedFile>& change);
  // The folders in which something must change for the way to clear.
  [[nodiscard]] std::vector<Path> folders_to_watch(const std::vector<ChangedFile>& change) const;

 private:
  Environment env_;
  std::optional<WorkingTree> checkout_;
  std::optional<std::string> busy_;
  Path busy_folder_;
  std::optional<std::vector<Git::Dirty>> dirty_;
};

}  // namespace orcr::repo
