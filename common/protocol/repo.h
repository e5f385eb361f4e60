// The repo service: worktrees, gate runs and landings. See orcr-repo(8).
//
// Each request describes a state to reach, so repeating one is harmless and no reply needs to be stored.
// Requests about one task are served in order.
#pragma once

#include "common/os/environment.h"
#include "common/protocol/project.h"

namespace orcr {

struct GitIdentity {
  std::string name;
  std::string email;
  ORCR_FIELDS(GitIdentity, name, email);
};

// How the user's git is set up, as seen when a run starts.
struct GitSetup {
  std::optional<std::string> checked_out;  // The branch.
  GitIdentity author;
  GitIdentity committer;
  bool signs = false;
  std::string hooks_folder;
  std::string hooks_digest;
  ORCR_FIELDS(GitSetup, checked_out, author, committer, signs, hooks_folder, hooks_digest);
};

struct RepoInspect {
  static constexpr Method kMethod{"repo.inspect", Effect::reads,
                                  "Check that work could land in a repository, before any is done.",
                                  Patience::waits};
  using Response = GitSetup;
  Project project;
  std::string folder;  // The user's working tree, whose branch is the default target.
  std::optional<std::string> branch;
  Environment env;
  ORCR_FIELDS(RepoInspect, project, folder, branch, env);
};

// The parts of orcr.json that make a worktree and limit a gate.
struct Recipe {
  Strings setup;
  Strings copy;
  Strings cache;
  Duration timeout = minutes(20);
  int slots = 1;
  ORCR_FIELDS(Recipe, setup, copy, cache, timeout, slots);
};

// Where, and for which task, a request is carried out.
struct Site {
  Project project;
  std::string task;
  std::string branch;  // The target.
  Recipe recipe;
  GitSetup git;
  Environment env;  // For git and for commands. It is never stored.
  ORCR_FIELDS(Site, project, task, branch, recipe, git, env);
};

struct Workspace {
  std::string path;
  Environment variables;  // Its TMPDIR and ORCR_PORT.
  bool has_work = false;  // From an earlier turn.
  Strings conflicts;      // Files that merging the target left to be resolved.
  std::optional<std::string> notice;
  std::optional<std::string> landed;  // The task has already landed, as this commit.
  ORCR_FIELDS(Workspace, path, variables, has_work, conflicts, notice, landed);
};

// What becomes of work that the task already has. `keep` leaves it as it is. The others merge the target in:
// `update` after committing what is uncommitted, `tidy` after discarding it.
ORCR_ENUM(Refresh, keep, update, tidy);

struct RepoPrepare {
  static constexpr Method kMethod{"repo.prepare", Effect::reads,
                                  "Give a task a worktree, holding its saved work or the target's tip.",
                                  Patience::waits};
  using Response = Workspace;
  Site site;
  Refresh refresh = Refresh::keep;
  ORCR_FIELDS(RepoPrepare, site, refresh);
};

struct Change {
  std::string base;  // The change is what lies between these two commits.
  std::string head;
  std::string ground;  // The commit of the target that it was made on.
  int files = 0;
  Strings protected_;                  // The protected files that it touches.
  Strings earlier;                     // Its other commits that hold the test files, oldest first.
  std::optional<std::string> blocked;  // The text of a BLOCKED.md.
  std::optional<std::string> fault;    // Why it cannot be accepted as it is.
  ORCR_FIELDS(Change, base, head, ground, files, protected_, earlier, blocked, fault);
};

struct RepoCollect {
  static constexpr Method kMethod{"repo.collect", Effect::reads,
                                  "Commit what a worker left, and describe its change.", Patience::waits};
  using Response = Change;
  Site site;
  std::string message;
  Strings protect;   // Patterns.
  Strings commands;  // The scripts that these run are protected too.
  Strings test_files;
  ORCR_FIELDS(RepoCollect, site, message, protect, commands, test_files);
};

// The task's own worktree; a worktree that no agent enters; the user's checkout.
ORCR_ENUM(CheckPlace, workspace, clean, checkout);

struct CheckResult {
  bool passed = false;
  bool ran = true;            // False for a remembered pass.
  bool inconclusive = false;  // It timed out, was stopped, or could not be run.
  std::string output;         // Of a failure, with how it ended.
  ORCR_FIELDS(CheckResult, passed, ran, inconclusive, output);
};

struct RepoCheck {
  static constexpr Method kMethod{"repo.check", Effect::reads, "Run commands on a commit, in a gate slot.",
                                  Patience::waits};
  using Response = CheckResult;
  Site site;
  CheckPlace place = CheckPlace::workspace;
  std::optional<std::string> commit;  // Unset: the target's tip.
  Strings commands;
  bool is_gate = false;  // Verdicts of gates are remembered.
  ORCR_FIELDS(RepoCheck, site, place, commit, commands, is_gate);
};

ORCR_ENUM(LandingOutcome, landed, red, conflict, empty, obstructed, hooks_changed, failed, withdrawn);

struct Landing {
  LandingOutcome outcome = LandingOutcome::failed;
  std::string commit;  // What landed; or, when red, the commit that the change was tried on.
  std::string detail;
  int gate_runs = 0;  // Of batches that ended with this change.
  ORCR_FIELDS(Landing, outcome, commit, detail, gate_runs);
};

struct RepoLand {
  static constexpr Method kMethod{"repo.land", Effect::reads, "Put a change through the merge queue.",
                                  Patience::waits};
  using Response = Landing;
  Site site;
  std::string base;
  std::string head;
  std::string message;
  Strings gate;
  ORCR_FIELDS(RepoLand, site, base, head, message, gate);
};

struct RepoAwait {
  static constexpr Method kMethod{"repo.await", Effect::reads,
                                  "Wait until the target has moved, or nothing obstructs a change.",
                                  Patience::waits};
  using Response = Done;
  Site site;
  std::optional<std::string> leaves;  // Wait until the target is no longer at this commit.
  std::string base;                   // Otherwise: until this change could land.
  std::string head;
  ORCR_FIELDS(RepoAwait, site, leaves, base, head);
};

struct Released {
  std::optional<std::string> landed;  // The landing could no longer be stopped.
  ORCR_FIELDS(Released, landed);
};

struct RepoRelease {
  static constexpr Method kMethod{
      "repo.release", Effect::reads,
      "Stop a task's gates and landing, save its work and take back its worktree.", Patience::waits};
  using Response = Released;
  Site site;
  bool committed = false;                  // Whatever is uncommitted was left by a gate.
  std::optional<std::string> landed_head;  // The task is closed, so this work need not be kept.
  bool keep_branch = false;                // The change is on its way to land.
  ORCR_FIELDS(RepoRelease, site, committed, landed_head, keep_branch);
};

struct Patch {
  std::string diff;
  bool cut_short = false;
  ORCR_FIELDS(Patch, diff, cut_short);
};

struct RepoDiff {
  static constexpr Method kMethod{"repo.diff", Effect::reads, "Show a task's committed work as a patch."};
  using Response = Patch;
  Project project;
  std::string task;
  std::optional<std::string> from;  // These two default to the ends of the task's work.
  std::optional<std::string> to;
  Strings paths;  // None means all.
  int64_t limit = int64_t{8} << 20;
  ORCR_FIELDS(RepoDiff, project, task, from, to, paths, limit);
};

struct OwnWorktree {
  std::string path;
  std::string branch;
  ORCR_FIELDS(OwnWorktree, path, branch);
};

struct RepoBranchOut {
  static constexpr Method kMethod{"repo.branch_out", Effect::reads,
                                  "Make a worktree and a branch for one agent.", Patience::waits};
  using Response = OwnWorktree;
  Project project;
  std::string folder;  // The branch starts from what is checked out here.
  std::string name;
  Environment env;
  ORCR_FIELDS(RepoBranchOut, project, folder, name, env);
};

struct Removal {
  std::string kind;  // "worktree" or "branch".
  std::string name;
  std::optional<std::string> saved;  // The ref that holds its work.
  ORCR_FIELDS(Removal, kind, name, saved);
};

struct Removals {
  std::vector<Removal> removed;
  ORCR_FIELDS(Removals, removed);
};

struct RepoCleanup {
  static constexpr Method kMethod{"repo.cleanup", Effect::reads,
                                  "Remove worktrees and branches that nothing uses, after saving their work.",
                                  Patience::waits};
  using Response = Removals;
  Site site;
  Strings active_tasks;
  Strings folders_in_use;
  bool dry_run = false;
  ORCR_FIELDS(RepoCleanup, site, active_tasks, folders_in_use, dry_run);
};

// Events. Each one's `ref` is the task's id, and `project` is the project's id.

struct GateFlaky {
  static constexpr std::string_view kKind = "gate.flaky";
  std::string project;
  std::string task;
  std::string tree;
  std::string message;
  ORCR_FIELDS(GateFlaky, project, task, tree, message);
};

struct BatchGated {
  static constexpr std::string_view kKind = "landing.gated";
  std::string project;
  std::string task;  // The last of the batch.
  std::string branch;
  bool passed = false;
  bool speculative = false;
  std::string message;
  ORCR_FIELDS(BatchGated, project, task, branch, passed, speculative, message);
};

struct BranchReplaced {
  static constexpr std::string_view kKind = "worktree.replaced";
  std::string project;
  std::string task;
  std::optional<std::string> saved;
  std::string message;
  ORCR_FIELDS(BranchReplaced, project, task, saved, message);
};

}  // namespace orcr
