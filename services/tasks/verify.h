// Checking a task database from end to end.
#pragma once

#include "common/os/file.h"

namespace orcr::tasks {

// Its pages and indexes, each record, and what is derived from the records. Gives the number of tasks, or an
// error whose message is the first problem. Slow.
Result<int64_t> verify(const Path& file);

}  // namespace orcr::tasks
