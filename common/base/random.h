// Identifiers drawn from the kernel's randomness.
#pragma once

#include <string>

namespace orcr {

// A version 7 uuid: it sorts by the time of its making.
std::string new_uuid();

// That many characters of [a-z0-9].
std::string random_word(size_t length);

}  // namespace orcr
