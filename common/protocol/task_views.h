// Further ways to read the task store.
#pragma once

#include "common/protocol/tasks.h"

namespace orcr {

struct TaskLines {
  // A line for each task: id, priority, status, type and title, between tabs, with control characters
  // escaped. The `blocked` view adds the cause.
  std::string lines;
  ORCR_FIELDS(TaskLines, lines);
};

struct TaskListLines {
  static constexpr Method kMethod{"task.list_lines", Effect::reads,
                                  "What task.list finds, as text: far less to send for a long list."};
  using Response = TaskLines;
  Project project;
  TaskFilter filter;
  ORCR_FIELDS(TaskListLines, project, filter);
};

struct TaskGraph {
  static constexpr Method kMethod{"task.graph", Effect::reads,
                                  "A task, then all that is beneath it or that those depend on."};
  using Response = ManyTasks;
  Project project;
  std::string id;
  ORCR_FIELDS(TaskGraph, project, id);
};

}  // namespace orcr
