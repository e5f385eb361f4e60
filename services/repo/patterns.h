// Which paths a pattern names, and which scripts a command runs.
#pragma once

#include "common/base/text.h"

namespace orcr::repo {

// Whether the path, or a folder that holds it, matches a pattern taken from the root. `*` stays within one
// name, and `**` stands for any number of folders.
bool is_beneath(std::string_view pattern, std::string_view path);
bool is_beneath_any(const Strings& patterns, std::string_view path);

// The same, but as in .gitignore a pattern without a slash matches at any depth.
bool matches_anywhere(std::string_view pattern, std::string_view path);

// Paths from the root of what a shell text runs, directly or through an interpreter. They need not exist.
Strings scripts_run_by(std::string_view shell_text);

}  // namespace orcr::repo
