// What an edit makes of a task. Nothing here touches the store.
#pragma once

#include "services/tasks/validation.h"

namespace orcr::tasks {

// The edit's `parent` and `after` must be whole ids.
Result<Task> edited(Task task, const TaskEdit& edit, Timestamp now);

// Sets the status, and clears what belonged to the one before.
void set_status(Task& task, TaskStatus status, std::optional<std::string> reason, Timestamp now);

void add_evidence(std::vector<Evidence>& list, Evidence evidence, Timestamp now);

// The names of the fields that differ.
Strings differences(const Task& before, const Task& after);

// Each once, in the order of their first appearance.
void drop_repeats(Strings& words);

// An agent may not change the task that it works on.
Status refuse_own_task(const std::optional<std::string>& caller_task, const std::string& id);

}  // namespace orcr::tasks
