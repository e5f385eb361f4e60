// What a worktree needs besides its commit: the `copy` paths, and what `setup` makes. Everything here blocks.
#pragma once

#include "services/repo/worktree.h"

namespace orcr::repo {

Status copy_private_files(const Worktree& worktree, const Site& site);
// Stands for the contents of the copy paths in the user's checkout.
std::string digest_of_copies(const Site& site);

// Whether `setup` has yet to run on the lock files that the worktree now holds.
bool needs_setup(const Worktree& worktree, const Site& site);
Status record_setup(const Worktree& worktree, const Site& site);
// For a worktree that has lost all but its cache paths.
void forget_uncached_setup(const Worktree& worktree);

}  // namespace orcr::repo
