// What the tasks service writes to the journal. Each event's `ref` is the task's id, and `project` is the
// project's id. Any of them may mean that something has become ready.
#pragma once

#include "common/protocol/tasks.h"

namespace orcr {

struct TaskCreated {
  static constexpr std::string_view kKind = "task.created";
  std::string project;
  std::string id;
  std::string type;
  TaskStatus status = TaskStatus::open;
  ORCR_FIELDS(TaskCreated, project, id, type, status);
};

// Any change but of its status.
struct TaskUpdated {
  static constexpr std::string_view kKind = "task.updated";
  std::string project;
  std::string id;
  Strings changed;  // Names of fields.
  ORCR_FIELDS(TaskUpdated, project, id, changed);
};

struct TaskStatusChanged {
  static constexpr std::string_view kKind = "task.status_changed";
  std::string project;
  std::string id;
  TaskStatus status = TaskStatus::open;
  TaskStatus previous = TaskStatus::open;
  std::optional<std::string> reason;
  std::optional<std::string> commit;
  std::optional<std::string> owner;
  ORCR_FIELDS(TaskStatusChanged, project, id, status, previous, reason, commit, owner);
};

ORCR_ENUM(ClaimLoss, closed, removed, set_aside, requeued, branch_changed, edges_changed);

// Someone other than the claimant ended a claim, by a command, an import or a restore. Its token is stale.
struct TaskClaimLost {
  static constexpr std::string_view kKind = "task.claim_lost";
  std::string project;
  std::string id;
  std::string owner;
  ClaimLoss why = ClaimLoss::requeued;
  ORCR_FIELDS(TaskClaimLost, project, id, owner, why);
};

// An import or a restore: one event for all its tasks. Its `ref` is the project's id.
struct TasksLoaded {
  static constexpr std::string_view kKind = "task.loaded";
  std::string project;
  int64_t created = 0;
  int64_t updated = 0;
  ORCR_FIELDS(TasksLoaded, project, created, updated);
};

}  // namespace orcr
