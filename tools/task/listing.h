// What the verbs that list tasks share.
#pragma once

#include "common/protocol/tasks.h"
#include "tools/task/verbs.h"

namespace orcr::task_tool {

std::vector<cli::Option> with_filter_options(std::vector<cli::Option> options = {});

// Narrows the filter by those options, and prints what matches.
Status print_matches(Tool& tool, TaskFilter filter, std::string_view if_empty);

}  // namespace orcr::task_tool
