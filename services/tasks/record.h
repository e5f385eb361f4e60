// One line of an import file: orcr's own export, a beads issue of any age, or the output of `orcr plan`.
#pragma once

#include "common/protocol/tasks.h"

namespace orcr::tasks {

struct Record {
  enum class Origin : uint8_t { orcr, foreign, tombstone };

  Task task;  // Without an `updated_at`, that is 0, and it replaces nothing.
  Origin origin = Origin::foreign;
};

// Unset for a line that is deliberately not a task, such as a beads memory.
Result<std::optional<Record>> parse_record(std::string_view line);

}  // namespace orcr::tasks
