// git's lock files, which a git that is killed leaves behind. Both of these block.
#pragma once

#include "common/os/file.h"

namespace orcr::repo {

// For a lock on something of the user's, which is never broken. One that has just been taken is waited for.
bool stays_locked(const Path& lock);

// For a lock on something of orcr's own.
void break_if_stale(const Path& lock);

}  // namespace orcr::repo
