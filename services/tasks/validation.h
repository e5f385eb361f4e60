// What a task may hold. See orcr-limits(7).
#pragma once

#include "common/protocol/tasks.h"

namespace orcr::tasks {

inline constexpr size_t kMaxNesting = 256;

// Of all that can grow in it, but its evidence and its reason.
size_t text_bytes(const Task& task);

Status validate(const Task& task);
Status validate(const Project& project);

Error bad_task(std::string message);
Error too_deep(const std::string& id);

}  // namespace orcr::tasks
