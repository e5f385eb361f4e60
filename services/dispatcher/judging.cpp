// The pipeline's way with a change: proof, gate, review and landing.
#include "services/dispatcher/stepper.h"

namespace orcr::dispatch {
namespace {

constexpr size_t kMaxReviewBytes = 16'000;

constexpr const char* kNoRedProof =
    "No earlier commit of this change shows its test failing.\n"
    "orcr runs the test on each earlier commit that holds the test file, and needs one on which it runs and "
    "fails "
    "(not for want of a program, and not by timing out). Make such a commit now: take the implementation "
    "out, keep "
    "the test, and commit; then put the implementation back and commit again. If the test passes without the "
    "implementation, strengthen it first.";

}  // namespace

void Stepper::on(const Change& change) {
  if (change.blocked) {
    work_.unreported.evidence.push_back(
        {"implement", false, "It was set aside: " + *change.blocked, work_.attempt()});
    return set_aside(*change.blocked);
  }
  if (change.fault) return fail_attempt("implement", *change.fault);
  work_.change = change;
  work_.committed = true;
  work_.feedback.clear();
  if (change.files == 0) {
    if (acceptance_command(work_.task)) return go(Stage::probe);
    return fail_attempt("implement", "Nothing was changed, so the task is not done.");
  }
  say("implement", fmt::format("{} file{} changed", change.files, change.files == 1 ? "" : "s"));
  prove();
}

void Stepper::prove() {
  if (!needs_red_proof(work_, config_)) return prove_green();
  if (work_.change.earlier.empty()) return fail_attempt("proof", kNoRedProof);
  go(Stage::red);
}

void Stepper::checked_red(const CheckResult& result) {
  Strings& candidates = work_.change.earlier;
  if (result.passed || result.inconclusive) {
    candidates.erase(candidates.begin());
    if (!candidates.empty()) return go(Stage::red);
    return fail_attempt("proof",
                        result.passed ? kNoRedProof : fmt::format("{}\n\n{}", kNoRedProof, result.output));
  }
  work_.red_commit = candidates.front();
  const std::string message = "red at " + candidates.front().substr(0, 10);
  pass("proof", message, message + "\n" + result.output);
  prove_green();
}

// Without a `Cmd:`, the gate is the green half too.
void Stepper::prove_green() { go(acceptance_command(work_.task) ? Stage::green : Stage::gate); }

void Stepper::on(const CheckResult& result) {
  if (result.ran && work_.is_in({Stage::gate, Stage::base})) ++effects_.gate_runs;
  switch (work_.stage) {
    case Stage::probe:
      if (result.passed) return set_aside("already_done");
      return fail_attempt("implement", "Nothing was changed, and the task's Cmd: fails.\n" + result.output);
    case Stage::red: return checked_red(result);
    case Stage::green:
      if (!result.passed)
        return fail_attempt("proof", "The task's Cmd: fails on the last commit.\n" + result.output);
      pass("proof", "green at " + work_.change.head.substr(0, 10));
      return go(Stage::gate);
    case Stage::gate:
      if (!result.passed) return suspect("The gate fails.\n" + result.output);
      pass("gate", "passed");
      return review();
    case Stage::base: return checked_base(result);
    case Stage::after_land:
      say("after_land", result.passed ? "done" : "failed:\n" + result.output, result.passed);
      return go(Stage::cleanup);
    case Stage::epic:
      work_.unreported.evidence = {{"epic", result.passed, result.output}};
      work_.ending = result.passed ? Ending{Outcome::closed, "its Cmd: passes on " + work_.branch}
                                   : Ending{Outcome::set_aside, "its Cmd: fails on " + work_.branch};
      return go(Stage::settle);
    default: return;
  }
}

void Stepper::suspect(const std::string& output) {
  work_.suspicion = {.stage = work_.stage == Stage::land ? "land" : "gate", .ok = true, .text = output};
  go(Stage::base);
}

// The suspicion's `ok` says that the target has not failed yet.
void Stepper::checked_base(const CheckResult& result) {
  Evidence suspicion = std::exchange(work_.suspicion, {}).value_or(Evidence{});
  if (result.passed) return fail_attempt(suspicion.stage, suspicion.text);
  if (std::exchange(suspicion.ok, false)) {
    work_.suspicion = suspicion;
    return go(Stage::base);
  }
  wait_for(Stage::base_red, fmt::format("{} fails the gate without this change too:\n{}", work_.branch,
                                        tail_of(result.output, 2000)));
}

void Stepper::review() {
  if (!rules_.crew.reviewer) return park();
  work_.errand = Errand::review;
  work_.rounds.reviews = 0;
  go(Stage::slot);
}

void Stepper::reviewed(const std::string& reply) {
  dismiss(work_.reviewer);
  const std::string_view whole = trim(reply);
  const size_t last_line = whole.rfind('\n') + 1;
  const std::string findings(trim(head_of(whole.substr(0, last_line), kMaxReviewBytes)));
  if (whole.substr(last_line) == "VERDICT: APPROVED") {
    if (!work_.rejection.empty()) effects_.lesson = std::exchange(work_.rejection, {});
    pass("review", "approved", findings);
    return park();
  }
  if (whole.substr(last_line) != "VERDICT: REJECTED") {
    return review_failed(
        fmt::format("The review ended without a verdict.\n{}", tail_of(whole, kMaxReviewBytes)));
  }
  work_.rejection = findings;
  fail_attempt("review", "The reviewer rejected the change: " + findings);
}

void Stepper::review_failed(const std::string& why) {
  if (++work_.rounds.reviews > 1) return fail_attempt("review", why);
  say("review", fmt::format("{} Trying once more.", first_line(why)), false);
  work_.continuing = false;
  converse();
}

void Stepper::park() {
  dismiss(work_.worker);
  work_.errand = Errand::implement;
  go(Stage::park);
}

void Stepper::parked() {
  const Strings& touched = work_.change.protected_;
  if (touched.empty() && config_.approve == Approval::auto_) {
    say("land", "queued for " + work_.branch);
    return go(Stage::land);
  }
  report();
  wait_for(Stage::held,
           touched.empty() ? "it waits for approval" : "it changes protected files: " + join(touched, ", "));
}

void Stepper::on(const input::Decided& decided) {
  if (work_.stage != Stage::held) return;
  if (decided.rejection) {
    work_.feedback = "A person sent the change back: " + *decided.rejection;
    work_.rejection = *decided.rejection;
    work_.unreported.evidence.push_back({"approval", false, work_.feedback, work_.attempt()});
    say("approval", fmt::format("sent back: {}", first_line(*decided.rejection)), false);
    back_to_worker(true);
  } else {
    pass("approval", "approved by a person");
  }
  work_.after_areas = decided.rejection ? Stage::slot : Stage::land;
  go(Stage::areas);
}

void Stepper::on(const Landing& landing) {
  effects_.gate_runs += landing.gate_runs;
  switch (landing.outcome) {
    case LandingOutcome::landed: return landed(landing.commit);
    case LandingOutcome::red:
      work_.change.ground = landing.commit;
      return suspect(
          fmt::format("The gate fails on a clean checkout of {} with this change applied. Either it clashes "
                      "with what has landed since, or it needs a file that is not committed.\n{}",
                      work_.branch, landing.detail));
    case LandingOutcome::conflict:
      if (++work_.rounds.conflicts > kMaxConflictRounds) {
        return set_aside(
            fmt::format("it still conflicts after {} rounds, in {}", kMaxConflictRounds, landing.detail));
      }
      say("conflict", fmt::format("in {}; back to a worker", landing.detail), false);
      return back_to_worker(false);
    case LandingOutcome::empty: return set_aside("already_done");
    case LandingOutcome::obstructed:
      return wait_for(Stage::obstructed, "the landing waits: " + landing.detail);
    case LandingOutcome::hooks_changed:
      return wait_for(Stage::hooks_changed, "the repository's git hooks changed during this run; check them");
    case LandingOutcome::withdrawn: return go(Stage::land);
    case LandingOutcome::failed: return on(server_error("git", landing.detail));
  }
}

}  // namespace orcr::dispatch
