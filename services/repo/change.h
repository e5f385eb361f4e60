// Taking stock of what a worker did. It blocks.
#pragma once

#include "services/repo/worktree.h"

namespace orcr::repo {

Result<Change> collect(const RepoCollect& request, const Worktree& worktree);

}  // namespace orcr::repo
