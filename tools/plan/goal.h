// Having a read-only agent split a goal into tasks.
#pragma once

#include "common/cli/tool.h"
#include "tools/plan/areas.h"
#include "tools/plan/item.h"

namespace orcr::plan_tool {

// Faults and lint's findings go back to the agent once. Faults that remain are an error; findings, warnings.
Result<Gathered> split_goal(cli::Tool& tool, const Path& root, const Areas& areas, const std::string& goal);

}  // namespace orcr::plan_tool
