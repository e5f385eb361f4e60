// A piece of work as a source tells it, and the task that it becomes.
#pragma once

#include "common/os/file.h"
#include "common/protocol/tasks.h"

namespace orcr::plan_tool {

// Strongest first.
ORCR_ENUM(Source, handoff, plan, issue, goal);

struct Item {
  Source source = Source::plan;
  std::string source_id;  // "PLAN.md:12", "#7". Unique.
  std::string title;
  std::string description;
  std::string context;  // For its worker too, but not its own words, so it names no area.
  std::string acceptance;
  Strings areas;  // Those that it names outright.
  std::optional<int> priority;
  std::optional<int> estimate;
  std::optional<std::string> blocked;
  std::optional<int64_t> issue;  // Its number, or that of the issue it says it is.
  Strings after;                 // Source ids.
};

struct Gathered {
  std::vector<Item> items;
  Strings warnings;
};

// A line of the output, which `orcr task import` reads.
struct PlannedTask {
  std::string id;
  std::string title;
  std::string description;
  std::string acceptance;
  Strings areas;
  Source source = Source::plan;
  std::string source_id;
  Strings depends_on;
  TaskStatus status = TaskStatus::open;
  std::optional<std::string> blocked_reason;
  int priority = 2;
  std::optional<int> estimate;
  std::optional<std::string> parent;
  bool independent = false;
  ORCR_FIELDS(PlannedTask, id, title, description, acceptance, areas, source, source_id, depends_on, status,
              blocked_reason, priority, estimate, parent, independent);
};

struct Plan {
  std::vector<PlannedTask> tasks;
  Strings warnings;
  ORCR_FIELDS(Plan, tasks, warnings);
};

// Reasons for which a source, and not the swarm, sets a task aside.
inline constexpr std::string_view kUntriaged = "untriaged";
inline constexpr std::string_view kBlockedBySource = "blocked at its source: ";

}  // namespace orcr::plan_tool
