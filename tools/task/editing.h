// What the verbs that change tasks share.
#pragma once

#include "common/git/project.h"
#include "common/protocol/tasks.h"
#include "tools/task/verbs.h"

namespace orcr::task_tool {

inline constexpr cli::Option kIds{"ID...", "",
                                  "Tasks, by id or an unambiguous suffix; - reads them from stdin"};

// These options, then those that `create` and `update` both take.
std::vector<cli::Option> with_field_options(std::vector<cli::Option> options);
Result<TaskEdit> read_field_options(const Tool& tool);

// The task that the calling agent was given, if this is a swarm's agent.
std::optional<std::string> caller_task();

// Applies the edit to the tasks of kIds.
Status update_targets(Tool& tool, TaskEdit edit);

std::string status_word(const Task& task);
// "ID<tab>STATUS" for each.
void print_statuses(Tool& tool, const ManyTasks& changed);

}  // namespace orcr::task_tool
