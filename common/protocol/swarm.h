// The dispatcher's methods. A run is one swarm, or one `orcr work`. See orcr-swarm(1) and orcr-work(1).
#pragma once

#include "common/protocol/repo.h"
#include "common/protocol/tasks.h"

namespace orcr {

inline constexpr int kMaxWorkers = 500;

// What every run starts from.
struct RunOptions {
  Project project;
  std::optional<std::string> folder;  // Where it was started. Unset: the project's root.
  std::optional<std::string> base_branch;
  std::optional<std::string> agent;
  std::optional<std::string> model;
  bool trust = false;
  ORCR_FIELDS(RunOptions, project, folder, base_branch, agent, model, trust);
};

struct RunStarted {
  std::string run;
  std::string branch;
  int64_t since = 0;  // A journal cursor from before its first event.
  Strings warnings;
  ORCR_FIELDS(RunStarted, run, branch, since, warnings);
};

struct SwarmStart {
  static constexpr Method kMethod{"swarm.start", Effect::writes, "Start working off a project's tasks.",
                                  Patience::waits};
  using Response = RunStarted;
  RunOptions options;
  TaskScope scope;
  int workers = 5;
  bool until_done = false;
  bool manager = false;
  std::optional<Environment> env;  // The caller's. Unset: the server's.
  ORCR_FIELDS(SwarmStart, options, scope, workers, until_done, manager, env);
};

struct WorkStart {
  static constexpr Method kMethod{"work.start", Effect::writes, "Start carrying one task to its landing.",
                                  Patience::waits};
  using Response = RunStarted;
  RunOptions options;
  std::string id;
  std::optional<Duration> timeout;
  std::optional<Environment> env;
  ORCR_FIELDS(WorkStart, options, id, timeout, env);
};

struct WorkPlan {
  Task task;
  std::string outcome = "dry_run";
  std::string branch;
  std::string worker;
  std::optional<std::string> model;
  std::optional<std::string> reviewer;
  Strings gate;
  std::string prompt;
  ORCR_FIELDS(WorkPlan, task, outcome, branch, worker, model, reviewer, gate, prompt);
};

struct WorkPreview {
  static constexpr Method kMethod{"work.preview", Effect::reads, "Say what work.start would do.",
                                  Patience::waits};
  using Response = WorkPlan;
  WorkStart start;
  ORCR_FIELDS(WorkPreview, start);
};

// `interrupted` and `timed_out` leave the task open, with its work saved.
ORCR_ENUM(Outcome, landed, set_aside, held, interrupted, timed_out, closed);

// Something that only a person can move on.
struct Need {
  // held, question, base_red, landing_waits, hooks_changed, login, set_aside or stopped
  std::string kind;
  std::optional<std::string> task;
  std::string detail;
  std::string command;
  ORCR_FIELDS(Need, kind, task, detail, command);
};

struct RunSummary {
  std::string run;
  Strings landed;
  Strings blocked;    // Set aside or held.
  Strings remaining;  // The rest of its scope that is not closed.
  int64_t gate_runs = 0;
  int64_t tokens = 0;
  int64_t elapsed_ms = 0;
  std::vector<Need> needs;
  std::optional<Outcome> outcome;  // Of the one task of `work.start`.
  std::optional<Error> error;      // What cut it short.
  ORCR_FIELDS(RunSummary, run, landed, blocked, remaining, gate_runs, tokens, elapsed_ms, needs, outcome,
              error);
};

struct SwarmWait {
  static constexpr Method kMethod{"swarm.wait", Effect::reads, "Wait until a run has finished.",
                                  Patience::waits};
  using Response = RunSummary;
  std::string run;
  ORCR_FIELDS(SwarmWait, run);
};

ORCR_ENUM(RunState, running, paused, stopping, stopped);
ORCR_ENUM(Directive, pause, resume, scale, focus, stop);

struct RunView {
  std::string run;
  RunState state = RunState::running;
  std::optional<std::string> reason;  // Why it takes no new tasks.
  std::string branch;
  std::optional<std::string> task;  // For `work.start`.
  TaskScope scope;
  int workers = 0;
  std::optional<std::string> manager;  // Its agent's uuid.
  Timestamp started_at = 0;
  int64_t landed = 0;
  int64_t gate_runs = 0;
  int64_t tokens = 0;
  ORCR_FIELDS(RunView, run, state, reason, branch, task, scope, workers, manager, started_at, landed,
              gate_runs, tokens);
};

struct RunViews {
  std::vector<RunView> swarms;
  ORCR_FIELDS(RunViews, swarms);
};

// In these requests `caller_role` is the caller's ORCR_ROLE, which only orcr's own agents and gates have.

struct SwarmDirect {
  static constexpr Method kMethod{"swarm.direct", Effect::writes,
                                  "Pause, resume, scale, focus or stop a project's runs."};
  using Response = RunViews;
  Project project;
  Directive directive = Directive::pause;
  std::optional<std::string> branch;  // Only runs with this target.
  std::optional<std::string> run;     // Only this one.
  std::optional<int> workers;         // To scale to.
  std::optional<std::string> epic;    // To focus on. Unset: the whole project.
  bool force = false;                 // Stop now.
  std::optional<std::string> caller_role;
  ORCR_FIELDS(SwarmDirect, project, directive, branch, run, workers, epic, force, caller_role);
};

struct WorkView {
  std::string task;
  std::string title;
  std::string run;
  std::string branch;
  std::string stage;
  int attempt = 1;
  Tier tier = Tier::balanced;
  std::optional<std::string> agent;  // Its path.
  std::optional<std::string> worktree;
  std::optional<int> context_percent;
  int64_t tokens = 0;
  int64_t age_ms = 0;
  ORCR_FIELDS(WorkView, task, title, run, branch, stage, attempt, tier, agent, worktree, context_percent,
              tokens, age_ms);
};

struct WaitingTask {
  std::string task;
  std::string reason;
  ORCR_FIELDS(WaitingTask, task, reason);
};

struct ProviderPause {
  std::string provider;
  std::string reason;              // "limit" or "login".
  std::optional<Timestamp> until;  // Unset: until the user resumes.
  ORCR_FIELDS(ProviderPause, provider, reason, until);
};

struct SwarmReport {
  RunState state = RunState::stopped;  // Of its liveliest run.
  std::optional<std::string> reason;
  std::vector<RunView> swarms;
  std::vector<WorkView> workers;
  TaskCounts queue;
  std::vector<WaitingTask> waiting;  // The first hundred that are open but not ready.
  std::vector<WorkView> merge_queue;
  std::vector<ProviderPause> paused_providers;
  int64_t tokens = 0;
  int64_t gate_runs = 0;
  std::vector<Need> needs;
  ORCR_FIELDS(SwarmReport, state, reason, swarms, workers, queue, waiting, merge_queue, paused_providers,
              tokens, gate_runs, needs);
};

struct SwarmStatus {
  static constexpr Method kMethod{"swarm.status", Effect::reads, "Report on all the work in a project."};
  using Response = SwarmReport;
  Project project;
  ORCR_FIELDS(SwarmStatus, project);
};

struct SwarmCleanup {
  static constexpr Method kMethod{"swarm.cleanup", Effect::idempotent,
                                  "Remove stale worktrees and branches, after saving their work.",
                                  Patience::waits};
  using Response = Removals;
  Project project;
  bool dry_run = false;
  std::optional<Environment> env;
  ORCR_FIELDS(SwarmCleanup, project, dry_run, env);
};

struct WorkDecide {
  static constexpr Method kMethod{"work.decide", Effect::writes, "Release held changes, or send them back."};
  using Response = ManyTasks;
  Project project;
  Strings ids;
  std::optional<std::string> rejection;  // Unset: approve.
  std::optional<std::string> caller_role;
  ORCR_FIELDS(WorkDecide, project, ids, rejection, caller_role);
};

struct WorkCancel {
  static constexpr Method kMethod{"work.cancel", Effect::writes,
                                  "Stop tasks' agents, save their work and set them aside.", Patience::waits};
  using Response = ManyTasks;
  Project project;
  Strings ids;
  std::optional<std::string> caller_task;
  ORCR_FIELDS(WorkCancel, project, ids, caller_task);
};

struct CheckedOut {
  std::string path;
  ORCR_FIELDS(CheckedOut, path);
};

struct WorkCheckout {
  static constexpr Method kMethod{"work.checkout", Effect::idempotent,
                                  "Get a worktree that holds a task's work.", Patience::waits};
  using Response = CheckedOut;
  Project project;
  std::string id;
  std::optional<Environment> env;
  ORCR_FIELDS(WorkCheckout, project, id, env);
};

// Events. `project` is the project's id, and `message` says it all in one line. The `ref` is the task's id,
// or for swarm.changed the run's.

// A task has passed, failed or begun to wait in a stage.
struct WorkProgressed {
  static constexpr std::string_view kKind = "work.stage";
  std::string project;
  std::string run;
  std::string task;
  std::string stage;
  bool ok = true;
  int attempt = 1;
  std::string message;
  ORCR_FIELDS(WorkProgressed, project, run, task, stage, ok, attempt, message);
};

ORCR_ENUM(Sign, stalled, agent_died, orphaned, landed_unclosed);

struct WorkHealed {
  static constexpr std::string_view kKind = "work.healed";
  std::string project;
  std::string run;
  std::string task;
  Sign sign = Sign::stalled;
  std::string message;
  ORCR_FIELDS(WorkHealed, project, run, task, sign, message);
};

struct WorkEnded {
  static constexpr std::string_view kKind = "work.ended";
  std::string project;
  std::string run;
  std::string task;
  Outcome outcome = Outcome::landed;
  std::optional<std::string> commit;
  std::string message;
  ORCR_FIELDS(WorkEnded, project, run, task, outcome, commit, message);
};

struct SwarmChanged {
  static constexpr std::string_view kKind = "swarm.changed";
  std::string project;
  std::string run;
  RunState state = RunState::running;
  std::string message;
  ORCR_FIELDS(SwarmChanged, project, run, state, message);
};

}  // namespace orcr
