// What agents are told. The words are in template files; see orcr-prompts(5).
#pragma once

#include "services/dispatcher/work.h"

namespace orcr::dispatch {

using Blanks = std::map<std::string, std::string, std::less<>>;

// Replaces each {{name}}, and leaves out every paragraph that has an empty one. {{?name}} does only the
// latter.
std::string fill_in(std::string_view text, const Blanks& blanks);

// From the project's own .orcr/prompts/NAME.md, if there is one.
Result<std::string> prompt(const Project& project, std::string_view name, const Blanks& blanks);

// What every template about a task may use.
Blanks blanks_for(const Work& work, const ProjectConfig& config);

std::string bullets(const Strings& items);
// As a Markdown code block that the text cannot close; "" for no text.
std::string fenced(std::string_view text);

}  // namespace orcr::dispatch
