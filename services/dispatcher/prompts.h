// What agents are told. The words are in template files; see orcr-prompts(5).
#pragma once

#include "common/config/prompt_template.h"
#include "services/dispatcher/work.h"

namespace orcr::dispatch {

// What every template about a task may use.
Blanks blanks_for(const Work& work, const ProjectConfig& config);

std::string bullets(const Strings& items);
// As a Markdown code block that the text cannot close; "" for no text.
std::string fenced(std::string_view text);

}  // namespace orcr::dispatch
