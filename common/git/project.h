// Which project a folder belongs to.
#pragma once

#include "common/os/file.h"
#include "common/protocol/project.h"

namespace orcr::git {

struct Checkout {
  Path top;         // Of the working tree.
  Path git_dir;     // Its own: .git, or .git/worktrees/NAME.
  Path common_dir;  // What all the repository's worktrees share.
};

// The working tree that holds `folder`, found as git finds it, without starting git. GIT_DIR is not heeded.
std::optional<Checkout> find_checkout(const Path& folder);

// The project of the current folder. Its id is made on first use and kept in the repository's git directory,
// so it is shared by every worktree and survives `git clean` and a move.
Result<Project> current_project();
Result<Project> project_at(const Path& folder);

// An outage if the project is no longer at its root.
Result<Checkout> checkout_of(const Project& project);

}  // namespace orcr::git
