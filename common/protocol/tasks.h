// The task store. Wherever a request takes a task's id, an unambiguous suffix of it will do.
#pragma once

#include "common/protocol/project.h"

namespace orcr {

inline constexpr size_t kMaxTaskTextBytes = size_t{8} << 20;

ORCR_ENUM(TaskStatus, open, in_progress, blocked, closed);
ORCR_ENUM(Tier, fast, balanced, deep);

// What happened in one stage of one attempt.
struct Evidence {
  std::string stage;  // Such as "proof", "gate" or "review".
  bool ok = false;
  std::string text;  // The store keeps its last 16 KiB.
  int attempt = 0;
  Timestamp at = 0;  // Set by the store.
  ORCR_FIELDS(Evidence, stage, ok, text, attempt, at);
};

// An imported relation that blocks nothing, such as "discovered-from".
struct TaskLink {
  std::string type;
  std::string id;
  ORCR_FIELDS(TaskLink, type, id);
  bool operator==(const TaskLink&) const = default;
};

struct Task {
  std::string id;
  std::string title;
  std::string description;
  std::string acceptance;
  Strings notes;
  Strings labels;
  std::string type = "task";  // bug, feature, chore, research, epic; or an imported word.
  TaskStatus status = TaskStatus::open;
  std::optional<std::string> blocked_reason;
  std::optional<std::string> close_reason;
  std::optional<std::string> commit;
  std::optional<std::string> owner;  // Who has claimed it.
  int priority = 2;
  std::optional<int> estimate;  // Minutes.
  std::optional<std::string> parent;
  Strings depends_on;
  std::optional<std::vector<TaskLink>> links;
  Strings areas;
  Tier tier = Tier::balanced;
  std::map<std::string, std::string> metadata;
  std::optional<Timestamp> deferred_until;
  int attempts = 0;                      // Spent. A person's requeue renews them.
  int64_t tokens = 0;                    // Spent over its whole life.
  std::optional<int64_t> budget_tokens;  // Of those, the ones since a person last requeued it.
  Timestamp created_at = 0;
  Timestamp updated_at = 0;
  std::optional<Timestamp> closed_at;
  std::optional<Timestamp> removed_at;  // A removed task is closed and hidden.

  // Only from task.show, claims and exports.
  std::optional<std::vector<Evidence>> evidence;
  // Worked out, not stored: the branch that it names or inherits (from task.show, claims, candidates and
  // finished epics), and why it is not ready (from task.show and the `blocked` view).
  std::optional<std::string> branch;
  std::optional<std::string> not_ready;
  ORCR_FIELDS(Task, id, title, description, acceptance, notes, labels, type, status, blocked_reason,
              close_reason, commit, owner, priority, estimate, parent, depends_on, links, areas, tier,
              metadata, deferred_until, attempts, tokens, budget_tokens, created_at, updated_at, closed_at,
              removed_at, evidence, branch, not_ready);
};

struct OneTask {
  Task task;
  ORCR_FIELDS(OneTask, task);
};

struct ManyTasks {
  std::vector<Task> tasks;
  ORCR_FIELDS(ManyTasks, tasks);
};

// What `create` and `update` can set. Lists add to what the task has.
struct TaskEdit {
  std::optional<std::string> title;
  std::optional<std::string> description;
  std::optional<std::string> acceptance;
  std::optional<std::string> type;
  std::optional<int> priority;
  std::optional<int> estimate;
  std::optional<std::string> parent;  // "" for none.
  std::optional<Tier> tier;
  Strings areas;
  Strings labels;
  Strings after;
  Strings remove_areas;
  Strings remove_labels;
  std::map<std::string, std::string> metadata;  // "" removes the key.
  std::optional<TaskStatus> status;             // `open` requeues and renews the attempts.
  std::optional<std::string> reason;            // For `blocked` or `closed`.
  std::optional<Timestamp> deferred_until;      // A past time ends a deferral.
  ORCR_FIELDS(TaskEdit, title, description, acceptance, type, priority, estimate, parent, tier, areas, labels,
              after, remove_areas, remove_labels, metadata, status, reason, deferred_until);
};

// In the requests below, `caller_task` is the task that the calling agent works on, which it may not change.

struct TaskCreate {
  static constexpr Method kMethod{"task.create", Effect::writes, "Create a task."};
  using Response = OneTask;
  Project project;
  TaskEdit task;
  ORCR_FIELDS(TaskCreate, project, task);
};

struct TaskUpdate {
  static constexpr Method kMethod{"task.update", Effect::writes,
                                  "Edit, close, reopen, defer or set aside tasks: all of them or none."};
  using Response = ManyTasks;
  Project project;
  Strings ids;
  TaskEdit set;
  std::optional<std::string> caller_task;
  ORCR_FIELDS(TaskUpdate, project, ids, set, caller_task);
};

struct TaskNote {
  static constexpr Method kMethod{"task.note", Effect::writes, "Add a note to tasks."};
  using Response = ManyTasks;
  Project project;
  Strings ids;
  std::string text;
  ORCR_FIELDS(TaskNote, project, ids, text);
};

struct TaskRemove {
  static constexpr Method kMethod{"task.remove", Effect::writes, "Hide tasks until they are reopened."};
  using Response = ManyTasks;
  Project project;
  Strings ids;
  std::optional<std::string> caller_task;
  ORCR_FIELDS(TaskRemove, project, ids, caller_task);
};

struct TaskDepend {
  static constexpr Method kMethod{"task.depend", Effect::writes,
                                  "Make a task wait for another, or no longer."};
  using Response = OneTask;
  Project project;
  std::string id;
  std::string on;
  bool remove = false;
  std::optional<std::string> caller_task;
  ORCR_FIELDS(TaskDepend, project, id, on, remove, caller_task);
};

struct TaskShow {
  static constexpr Method kMethod{"task.show", Effect::reads,
                                  "Tasks in full, with their evidence and why they are not ready."};
  using Response = ManyTasks;
  Project project;
  Strings ids;
  ORCR_FIELDS(TaskShow, project, ids);
};

// `unclosed` gives way to a `status` filter. `blocked` is what is set aside, deferred or waiting.
ORCR_ENUM(TaskView, unclosed, all, ready, blocked, removed);

// A task must match every part that is given.
struct TaskFilter {
  TaskView view = TaskView::unclosed;
  std::optional<TaskStatus> status;
  std::optional<std::string> type;
  std::optional<std::string> parent;
  std::optional<std::string> epic;  // Beneath it, at any depth.
  Strings areas;
  Strings labels;
  std::optional<std::string> text;  // Words to search for.
  bool childless = false;
  std::optional<int> limit;
  ORCR_FIELDS(TaskFilter, view, status, type, parent, epic, areas, labels, text, childless, limit);
};

struct TaskList {
  static constexpr Method kMethod{"task.list", Effect::reads, "List tasks, by priority and then age."};
  using Response = ManyTasks;
  Project project;
  TaskFilter filter;
  ORCR_FIELDS(TaskList, project, filter);
};

// The rest of this file is for whoever works tasks off.

// The part of a project that a swarm works on.
struct TaskScope {
  std::optional<std::string> epic;  // Beneath it, at any depth.
  std::optional<std::string> label;
  Strings ids;  // Whole ids. If there are any, only these.
  ORCR_FIELDS(TaskScope, epic, label, ids);
};

struct TaskCounts {
  int64_t open = 0;
  int64_t ready = 0;  // Of those that are open.
  int64_t in_progress = 0;
  int64_t blocked = 0;
  int64_t closed = 0;
  ORCR_FIELDS(TaskCounts, open, ready, in_progress, blocked, closed);
};

struct TaskCount {
  static constexpr Method kMethod{"task.count", Effect::reads, "Count tasks by status."};
  using Response = TaskCounts;
  Project project;
  TaskScope scope;
  ORCR_FIELDS(TaskCount, project, scope);
};

struct Candidates {
  std::vector<Task> tasks;  // No two share an area, so all of them can start.
  // Epics in scope, the scope's own too, that lack only a pass of their `Cmd:`. See task.settle_epic.
  std::vector<Task> finished_epics;
  std::optional<Timestamp> next_deferral;  // When time alone next makes a task of the project ready.
  ORCR_FIELDS(Candidates, tasks, finished_epics, next_deferral);
};

struct TaskCandidates {
  static constexpr Method kMethod{
      "task.candidates", Effect::reads,
      "The next ready tasks: by priority, then the longest chain of work that waits on them, then age."};
  using Response = Candidates;
  Project project;
  TaskScope scope;
  int limit = 1;  // May be 0.
  Strings busy_areas;
  std::optional<std::string> owner;  // If given, the areas of what others have claimed are busy too.
  ORCR_FIELDS(TaskCandidates, project, scope, limit, busy_areas, owner);
};

struct Claim {
  Project project;
  Task task;
  std::string token;  // Good until the task leaves `in_progress`.
  ORCR_FIELDS(Claim, project, task, token);
};

// A task that is not ready is `state_conflict`/`not_ready`, with the cause; no ready task is `not_found`.
struct TaskClaim {
  static constexpr Method kMethod{"task.claim", Effect::writes, "Take that or the next ready task."};
  using Response = Claim;
  Project project;
  std::optional<std::string> id;
  std::string owner;
  ORCR_FIELDS(TaskClaim, project, id, owner);
};

struct Claims {
  std::vector<Claim> claims;
  ORCR_FIELDS(Claims, claims);
};

struct TaskClaims {
  static constexpr Method kMethod{"task.claims", Effect::reads,
                                  "What an owner has claimed, in every project."};
  using Response = Claims;
  std::string owner;
  ORCR_FIELDS(TaskClaims, owner);
};

// All that is given happens at once. A stale token is `state_conflict`/`stale_claim`, and changes nothing.
struct TaskReport {
  static constexpr Method kMethod{"task.report", Effect::writes,
                                  "Record progress on a claimed task, or end the claim."};
  using Response = OneTask;
  Project project;
  std::string id;
  std::string token;
  bool spend_attempt = false;
  std::vector<Evidence> evidence;
  int64_t tokens = 0;  // To add.
  // Ends the claim: `closed`, `blocked` to set it aside, or `open` to release it with its attempts unchanged.
  std::optional<TaskStatus> status;
  std::optional<std::string> reason;
  std::optional<std::string> commit;
  ORCR_FIELDS(TaskReport, project, id, token, spend_attempt, evidence, tokens, status, reason, commit);
};

// An epic that is no longer finished is `state_conflict`/`not_finished`.
struct TaskSettleEpic {
  static constexpr Method kMethod{"task.settle_epic", Effect::writes,
                                  "Close a finished epic whose Cmd: passed, or set it aside."};
  using Response = OneTask;
  Project project;
  std::string id;
  Evidence run;  // Of its `Cmd:`.
  ORCR_FIELDS(TaskSettleEpic, project, id, run);
};

}  // namespace orcr
