// The lines "[MEMORY] type=gotcha tags=a,b: text" of an agent's reply.
#pragma once

#include "common/protocol/memory.h"

namespace orcr::memory {

// Each with its text, type and tags. An unknown type is a lesson.
std::vector<MemoryAdd> marked_memories(std::string_view reply);

}  // namespace orcr::memory
