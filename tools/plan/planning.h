// What `orcr plan` and `orcr plan run` share.
#pragma once

#include "common/cli/tool.h"
#include "tools/plan/item.h"

namespace orcr::plan_tool {

inline constexpr int kWorkers = 5;

struct Planning {
  Project project;
  Plan plan;
  std::map<std::string, Task> stored;  // Those of the plan that the store has, by id.
};

std::vector<cli::Option> planning_options();
Result<Planning> make_plan(cli::Tool& tool);
// For --dry-run.
void show_waves(cli::Tool& tool, const Planning& planning);

cli::Verb run_verb();

}  // namespace orcr::plan_tool
