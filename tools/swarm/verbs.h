// Each verb is in the file of its name; those that steer a running swarm are together in directive.cpp.
#pragma once

#include "common/cli/tool.h"

namespace orcr::swarm_tool {

using cli::Tool;
using cli::Verb;

Verb start_verb();
Verb status_verb();
Verb stop_verb();
Verb attach_verb();
Verb logs_verb();
Verb cleanup_verb();
// pause, resume, scale and focus
std::vector<Verb> directive_verbs();

Status show_log(Tool& tool, std::optional<std::string> task, std::optional<int> tail, bool follow);

}  // namespace orcr::swarm_tool
