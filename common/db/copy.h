// Backing up a database that is in use.
#pragma once

#include "common/os/file.h"

namespace orcr::db {

// Copies what is committed to a private file, which it replaces, and syncs that. Slow.
Status copy(const Path& from, const Path& to);

// Moves a finished copy to its name, for good.
Status keep_copy(const Path& copy, const Path& name);

}  // namespace orcr::db
