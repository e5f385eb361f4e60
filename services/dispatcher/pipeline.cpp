#include "services/dispatcher/stepper.h"

namespace orcr::dispatch {
namespace {

// A failed request is tried again after each of these: long enough for someone's git to let go of a lock.
constexpr std::array kRetryDelays{millis(200), seconds(1)};

constexpr size_t kMaxReasonBytes = 2000;

bool would_stop_every_task(const Error& error) {
  return is_outage(error) || error.code == ErrorCode::environment_error ||
         error.code == ErrorCode::integration_missing || error.detail("reason") == "invalid_model" ||
         error.detail("reason") == "invalid_effort";
}

}  // namespace

Effects step(Work& work, const Input& input, const Rules& rules) {
  Stepper stepper(work, rules);
  const int64_t asked = work.step;
  std::visit([&](const auto& each) { stepper.on(each); }, input);
  if (work.step != asked) work.outage.reset();
  return std::move(stepper).effects();
}

void Stepper::go(Stage stage) {
  work_.stage = stage;
  work_.since = rules_.now;
  work_.rounds.faults = 0;
  ++work_.step;
}

void Stepper::wait_for(Stage stage, std::string what) {
  go(stage);
  if (work_.waits_for != what) say(work_.phase(), what, false);
  work_.waits_for = std::move(what);
}

void Stepper::say(std::string_view stage, std::string message, bool ok) {
  effects_.events.emplace_back(WorkProgressed{work_.project, work_.run, work_.task.id, std::string(stage), ok,
                                              work_.attempt(), std::move(message)});
  work_.waits_for.clear();
}

void Stepper::pass(std::string_view stage, std::string message, std::string evidence) {
  work_.unreported.evidence.push_back(
      {std::string(stage), true, evidence.empty() ? message : std::move(evidence), work_.attempt()});
  say(stage, std::move(message));
}

void Stepper::heal(Sign sign, std::string message) {
  effects_.events.emplace_back(WorkHealed{work_.project, work_.run, work_.task.id, sign, std::move(message)});
}

// Whether the answer was to a chore, rather than to the stage's own request.
bool Stepper::finish_chore(const Error* error) {
  if (work_.wake_at) {
    work_.wake_at.reset();
  } else if (!work_.doomed.empty()) {
    work_.doomed.clear();
  } else if (work_.reporting) {
    work_.reporting.reset();
    ++work_.reports;
    if (error != nullptr && error->detail("reason") == "stale_claim") {
      on(input::Stop{{Outcome::interrupted, "its claim was ended by someone else"}, true});
    }
  } else {
    return false;
  }
  ++work_.step;
  return true;
}

void Stepper::report() {
  if (!work_.reporting) work_.reporting = std::exchange(work_.unreported, {});
}

void Stepper::on(const Done& /*done*/) {
  if (finish_chore(nullptr)) return;
  switch (work_.stage) {
    case Stage::send:
    case Stage::deny: return go(Stage::turn);
    case Stage::base_red: return back_to_worker(false);
    case Stage::obstructed: return go(Stage::land);
    case Stage::close: return go(config_.after_land.empty() ? Stage::cleanup : Stage::after_land);
    default: return go(Stage::done);
  }
}

void Stepper::on(const Error& error) {
  if (finish_chore(&error)) return;
  const bool refused = error.code == ErrorCode::state_conflict || error.code == ErrorCode::not_found;
  if (work_.stage == Stage::send) {
    dismiss(work_.hand());
    return converse();
  }
  if (work_.stage == Stage::deny) return go(Stage::turn);
  if (work_.stage == Stage::turn && refused) return lose_agent(Sign::agent_died, error.message);
  if (work_.is_in({Stage::claim, Stage::settle}) && refused) {
    work_.ending = {Outcome::interrupted, error.message};
    return go(Stage::done);
  }
  if (work_.stage == Stage::close && refused && !work_.token.empty()) {
    work_.token.clear();  // It has landed, so it is closed whoever holds it now.
    return go(Stage::close);
  }
  if (work_.stage == Stage::launch && work_.ending) return end(*work_.ending);
  if (error.code == ErrorCode::server_error && std::cmp_less(work_.rounds.faults, kRetryDelays.size())) {
    work_.wake_at = rules_.now + kRetryDelays[work_.rounds.faults++].ms;
    ++work_.step;
    return;
  }
  give_up_on(error);
}

void Stepper::on(const input::Hindered& hindered) {
  const Error& error = hindered.error;
  const Outage earlier = std::exchange(work_.outage, {}).value_or(Outage{.since = rules_.now});
  const Duration length{rules_.now - earlier.since};
  // What cannot be saved stays in the task's worktree, so whoever stops a task need not wait.
  if (length >= kLongestOutage || (work_.stage == Stage::save && work_.doomed.empty())) {
    return finish_chore(&error) ? void() : give_up_on(error);
  }
  if (earlier.message != error.message) say("outage", error.message, false);
  work_.outage = {error.message, earlier.since, length >= kLastingOutage};
}

void Stepper::on(const input::Unhindered& /*unhindered*/) {
  work_.outage.reset();
  say("outage", "it has passed");
}

void Stepper::give_up_on(const Error& error) {
  using enum Stage;
  if (work_.stage == epic) return on(CheckResult{.inconclusive = true, .output = error.message});
  if (work_.is_in({claim, settle})) {
    effects_.halt = error;
    work_.ending = {Outcome::interrupted, error.message};
    return go(done);
  }
  if (work_.is_ending()) {
    // Nothing is lost: a worktree that was not saved stays the task's, and a landing stays on record.
    say(work_.phase(), error.message, false);
    return go(work_.stage == save ? give_back : work_.stage == after_land ? cleanup : done);
  }
  if (would_stop_every_task(error)) return halt(error);
  set_aside(fmt::format("{} failed: {}", work_.phase(), error.message));
}

void Stepper::on(const Claim& claim) {
  work_.task = claim.task;
  work_.token = claim.token;
  work_.tokens = claim.task.budget_tokens.value_or(claim.task.tokens);
  if (claim.task.branch) work_.branch = *claim.task.branch;
  for (const Evidence& earlier : std::exchange(work_.task.evidence, {}).value_or(std::vector<Evidence>())) {
    work_.feedback = earlier.ok ? "" : earlier.text;
  }
  if (work_.ending) return end(*work_.ending);
  say("claim", fmt::format("attempt {} of {}: {}", work_.attempt(), config_.attempts, work_.task.title));
  go(Stage::slot);
}

void Stepper::on(const input::Granted& /*granted*/) {
  if (work_.stage == Stage::areas) return go(work_.after_areas);
  if (work_.stage != Stage::slot) return;
  if (work_.continuing || work_.errand != Errand::implement) return converse();
  go(Stage::prepare);
}

void Stepper::on(const Workspace& workspace) {
  if (workspace.notice) say("worktree", *workspace.notice);
  if (workspace.landed) {
    heal(Sign::landed_unclosed, "it had already landed, so it is closed");
    return landed(*workspace.landed);
  }
  if (work_.workspace.path != workspace.path) {
    dismiss(work_.worker);
    say("worktree", workspace.path + (workspace.has_work ? ", with its saved work" : ""));
  }
  work_.workspace = workspace;
  work_.refresh = Refresh::keep;
  work_.committed = false;
  if (!work_.needs_turn && workspace.conflicts.empty()) return go(Stage::collect);
  converse();
}

void Stepper::fail_attempt(std::string_view stage, const std::string& output) {
  const std::string headline = first_line(output);
  say(stage, fmt::format("attempt {} of {} failed: {}", work_.attempt(), config_.attempts, headline), false);
  work_.unreported.evidence.push_back({std::string(stage), false, output, work_.attempt()});
  work_.unreported.spend_attempt = true;
  work_.failures.emplace_back(stage);
  work_.feedback = output;
  if (++work_.task.attempts >= config_.attempts) {
    return set_aside(fmt::format("no attempts left; it failed in {}. The last error:\n{}",
                                 join(work_.failures, ", "), tail_of(output, kMaxReasonBytes)));
  }
  report();
  back_to_worker(true);
}

void Stepper::back_to_worker(bool needs_turn) {
  dismiss(work_.reviewer);
  work_.errand = Errand::implement;
  work_.continuing = false;
  work_.needs_turn = needs_turn;
  if (work_.committed) work_.refresh = Refresh::tidy;
  go(Stage::slot);
}

void Stepper::on(const input::Resumed& /*resumed*/) {
  if (work_.wake_at) finish_chore(nullptr);
  if (work_.stage == Stage::base_red) back_to_worker(false);
  if (work_.is_in({Stage::hooks_changed, Stage::obstructed})) go(Stage::land);
}

void Stepper::on(const input::Stop& stop) {
  if (stop.claim_lost) work_.token.clear();
  if (work_.stage == Stage::epic || (work_.stage == Stage::areas && work_.after_areas == Stage::claim)) {
    work_.ending = stop.ending;
    return go(work_.stage == Stage::epic ? Stage::save : Stage::done);
  }
  if (work_.is_ending()) return;
  // What these two are making must be known before it can be undone.
  if (work_.is_in({Stage::claim, Stage::launch})) {
    work_.ending = stop.ending;
    return;
  }
  end(stop.ending);
}

void Stepper::halt(Error error) {
  end({Outcome::interrupted, "the run was stopped"});
  effects_.halt = std::move(error);
}

void Stepper::end(Ending ending) {
  work_.ending = std::move(ending);
  work_.wake_at.reset();
  dismiss(work_.worker);
  dismiss(work_.reviewer);
  go(Stage::save);
}

void Stepper::on(const Released& released) {
  if (work_.stage == Stage::cleanup) return go(Stage::done);
  work_.workspace = {};
  work_.committed = false;
  work_.refresh = Refresh::update;
  if (released.landed) return landed(*released.landed);
  if (work_.stage == Stage::park) return parked();
  go(Stage::give_back);
}

void Stepper::landed(const std::string& commit) {
  work_.ending = {Outcome::landed, fmt::format("landed on {} as {}", work_.branch, commit.substr(0, 10)),
                  commit};
  go(Stage::close);
}

}  // namespace orcr::dispatch
