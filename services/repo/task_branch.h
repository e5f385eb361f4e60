// A task's work, as git keeps it. Everything here blocks.
//
//   refs/heads/agent/ID         while the task is under way
//   refs/orcr/work/ID           its saved work, once it has given back a worktree
//   refs/orcr/base/ID           what that work starts from
//   refs/orcr/stale/ID/COMMIT   anything else that was found under its name
#pragma once

#include "services/repo/worktree.h"

namespace orcr::repo {

inline constexpr const char* kBlockedFile = "BLOCKED.md";

// The text, with whatever a ref could not hold replaced.
std::string ref_safe(std::string_view text);
std::string branch_ref_of(const std::string& task);

// The first of these commits that the target holds.
std::optional<std::string> find_landed(const Objects& objects, const Site& site, const Strings& recorded);

// The commit from which `head` is the task's own work.
Result<std::string> base_of(const Objects& objects, const Site& site, const std::string& head);

struct Prepared {
  Workspace workspace;
  std::optional<BranchReplaced> replaced;
};
// `in_use` says that the worktree already holds this task.
Result<Prepared> prepare(const RepoPrepare& request, const Worktree& worktree, bool in_use,
                         const Strings& recorded_landings);

// Moves the task's work from its worktree, if it has one, to a ref.
Result<Released> save(const RepoRelease& request, const std::optional<Worktree>& worktree,
                      const Strings& recorded_landings);

// Keeps a commit under refs/orcr/stale unless one of `holders` reaches it, and returns that ref.
Result<std::optional<std::string>> rescue(const Objects& objects, const std::string& name,
                                          const std::string& commit, const Strings& holders);

Result<Patch> diff(const RepoDiff& request);

}  // namespace orcr::repo
