// Looking into a folder, and waiting for a file to leave it.
#pragma once

#include "common/base/text.h"
#include "common/base/time.h"
#include "common/os/file.h"

namespace orcr::os {

// Several times quicker than entries_of, as it makes no paths.
Result<Strings> names_in(const Path& folder);

// Blocks until the file is gone, which gives true, or has not been written to for `age`; never for longer.
bool await_removal(const Path& file, Duration age);

}  // namespace orcr::os
