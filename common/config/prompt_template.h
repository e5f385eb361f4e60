// The templates of what agents are told. See orcr-prompts(5).
#pragma once

#include "common/base/text.h"
#include "common/os/file.h"

namespace orcr {

using Blanks = std::map<std::string, std::string, std::less<>>;

// Replaces each {{name}}, and leaves out every paragraph that has an empty one. {{?name}} does only the
// latter.
std::string fill_in(std::string_view text, const Blanks& blanks);

// Fills in that checkout's own .orcr/prompts/NAME.md, or else the one that comes with orcr.
Result<std::string> prompt_from(const Path& root, std::string_view name, const Blanks& blanks);

}  // namespace orcr
