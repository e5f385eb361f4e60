// A fuzz target gives any bytes to a parser, and checks what must hold of the result. See scripts/fuzz.
#pragma once

#include <source_location>
#include <string_view>

namespace orcr::fuzz {

// Defining one adds it. Its name is also that of its file in seeds/.
struct Target {
  Target(std::string_view name, void (*run)(std::string_view input));
};

// Aborts unless it holds.
void expect(bool holds, std::source_location where = std::source_location::current());

}  // namespace orcr::fuzz
