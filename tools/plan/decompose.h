// From what the sources say to tasks: duplicates merged, areas found, edges drawn.
#pragma once

#include "tools/plan/areas.h"
#include "tools/plan/item.h"

namespace orcr::plan_tool {

// A task that could go by several ids keeps the one of `stored_ids`, so no later plan makes it again.
Plan decompose(Gathered gathered, const Areas& areas, const std::set<std::string>& stored_ids);

struct Wave {
  Strings tasks;
  ORCR_FIELDS(Wave, tasks);
};

// What would run side by side if every task took as long. Tasks that could never start are in none.
std::vector<Wave> waves_of(const std::vector<PlannedTask>& tasks, size_t workers);

}  // namespace orcr::plan_tool
