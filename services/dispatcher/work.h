// One task on its way: all that the dispatcher knows of it.
#pragma once

#include "common/config/project_config.h"
#include "common/protocol/swarm.h"

namespace orcr::dispatch {

// Each stage is one request, or one thing waited for. So after a restart the stage alone says what to do.
enum class Stage : uint8_t {
  areas,  // Waits until no other task holds them.
  claim,
  slot,  // Waits until one more agent may take a turn.
  prepare,
  launch,
  send,
  turn,
  deny,
  asked,  // Waits for a person's answer.
  collect,
  probe,  // Does `Cmd:` pass without any change?
  red,
  green,
  gate,
  base,      // Does the gate fail without the change too?
  base_red,  // It does: waits for the target to move.
  park,      // Gives back the worktree.
  held,
  land,
  obstructed,
  hooks_changed,
  close,
  after_land,
  cleanup,
  save,  // From here on it is ending without having landed.
  give_back,
  epic,  // An epic has only these two stages.
  settle,
  done
};
constexpr auto wire_choices(Stage /*tag*/) {
  return wire::list_of<std::string_view>(
      "areas", "claim", "slot", "prepare", "launch", "send", "turn", "deny", "asked", "collect", "probe",
      "red", "green", "gate", "base", "base_red", "park", "held", "land", "obstructed", "hooks_changed",
      "close", "after_land", "cleanup", "save", "give_back", "epic", "settle", "done");
}

// What the turn that is due, or under way, is for.
ORCR_ENUM(Errand, implement, handoff, review);

// One of the task's agents.
struct Hand {
  std::string uuid;
  std::string path;
  std::string provider;
  Tier tier = Tier::balanced;
  int64_t tokens = 0;
  std::optional<int> context_percent;
  bool queued = false;  // A cap keeps it from starting.
  bool evicted = false;
  Timestamp idle_since = 0;
  ORCR_FIELDS(Hand, uuid, path, provider, tier, tokens, context_percent, queued, evicted, idle_since);
};

// For the task store.
struct Progress {
  bool spend_attempt = false;
  std::vector<Evidence> evidence;
  int64_t tokens = 0;
  ORCR_FIELDS(Progress, spend_attempt, evidence, tokens);
};

struct Ending {
  Outcome outcome = Outcome::interrupted;
  std::string reason;
  std::optional<std::string> commit;
  ORCR_FIELDS(Ending, outcome, reason, commit);
};

// Everything that can repeat is counted, so that nothing repeats for ever.
struct Rounds {
  int handoffs = 0;
  int conflicts = 0;
  int reviews = 0;  // Failed ones, of this change.
  int denials = 0;  // In this turn.
  int faults = 0;   // Of this stage's request.
  int backoffs = 0;
  ORCR_FIELDS(Rounds, handoffs, conflicts, reviews, denials, faults, backoffs);
};

// Its request fails for a reason that is not the task's, such as a full disk, and is being made again.
struct Outage {
  std::string message;
  Timestamp since = 0;
  bool lasting = false;  // It will hardly pass without a person.
  ORCR_FIELDS(Outage, message, since, lasting);
};

struct Work {
  std::string id;  // With `step`, it names each request, so that one made again has one effect.
  int64_t step = 0;
  std::string run;
  std::string project;
  Task task;          // Its `attempts` are kept up to date.
  std::string token;  // Of the claim; "" without one.
  std::string branch;
  Timestamp started_at = 0;

  Stage stage = Stage::claim;
  Timestamp since = 0;
  Stage after_areas = Stage::claim;
  std::string waits_for;  // In words, in a stage that waits for a person.
  std::optional<Outage> outage;

  // Chores, which are done in this order before the stage's own request.
  std::optional<Timestamp> wake_at;
  Strings doomed;  // Agents to end.
  std::optional<Progress> reporting;
  int reports = 0;

  Errand errand = Errand::implement;
  bool continuing = false;  // The turn was cut off, and the agent need only go on.
  bool needs_turn = true;   // Otherwise only a conflict brings the worker back.
  std::optional<Hand> worker;
  std::optional<Hand> reviewer;
  std::string feedback;
  std::string note;  // From the worker before.
  std::string rejection;

  Workspace workspace;
  Refresh refresh = Refresh::update;
  bool committed = false;  // No agent has written since the change was collected.
  Change change;
  std::optional<std::string> red_commit;
  std::optional<Evidence> suspicion;  // A gate's failure, until it is known whose it is.

  Rounds rounds;
  Strings failures;  // The stage in which each attempt failed.
  int64_t tokens = 0;
  Progress unreported;
  std::optional<Ending> ending;
  ORCR_FIELDS(Work, id, step, run, project, task, token, branch, started_at, stage, since, after_areas,
              waits_for, outage, wake_at, doomed, reporting, reports, errand, continuing, needs_turn, worker,
              reviewer, feedback, note, rejection, workspace, refresh, committed, change, red_commit,
              suspicion, rounds, failures, tokens, unreported, ending);

  [[nodiscard]] std::string key() const { return project + "/" + task.id; }
  [[nodiscard]] int attempt() const { return task.attempts + 1; }
  std::optional<Hand>& hand() { return errand == Errand::review ? reviewer : worker; }
  [[nodiscard]] const std::optional<Hand>& hand() const {
    return errand == Errand::review ? reviewer : worker;
  }

  [[nodiscard]] bool is_in(std::initializer_list<Stage> stages) const;
  [[nodiscard]] bool is_ending() const { return stage >= Stage::close; }
  [[nodiscard]] bool in_conversation() const;
  [[nodiscard]] bool holds_slot() const;
  // Being worked, proved, gated or reviewed.
  [[nodiscard]] bool in_flight() const;
  [[nodiscard]] bool holds_areas() const;
  [[nodiscard]] bool is_cut_off() const { return outage && outage->lasting; }
  [[nodiscard]] bool needs_person() const;
  [[nodiscard]] bool has_idle_worker() const;
  // The stage, as people know it.
  [[nodiscard]] std::string_view phase() const;
};

// Who works for a run.
struct Crew {
  std::string worker;
  bool worker_remembers = true;  // A oneshot provider knows nothing of its last turn.
  Tiers tiers;
  std::optional<std::string> reviewer;

  [[nodiscard]] const TierModel& model_for(Tier tier) const;
  [[nodiscard]] const std::string& provider_for(const Work& work) const;
};

Tier tier_of(const Work& work, const ProjectConfig& config);
bool needs_red_proof(const Work& work, const ProjectConfig& config);
std::optional<std::string> acceptance_command(const Task& task);
// The gate before review: each area's, if the project has those.
Strings gate_for(const Task& task, const ProjectConfig& config);
Strings proof_for(const Task& task, const ProjectConfig& config);
std::string commit_message(const Task& task, const ProjectConfig& config);

}  // namespace orcr::dispatch
