#include "services/dispatcher/request.h"

#include "common/protocol/acceptance.h"

namespace orcr::dispatch {
namespace {

constexpr Duration kLongestRetryDelay = seconds(5);
// Longer than the broker holds a request for a service that is down.
constexpr Duration kReliefAfter = seconds(12);

}  // namespace

StepRequest::StepRequest(Service& service, const Run& run, const Work& work, Answer answer)
    : service_(service), run_(run), work_(work), answer_(std::move(answer)) {
  make();
}

// After an outage the request is made again under the same id, since it may have had its effect.
void StepRequest::answer(const Input& input) {
  const Error* error = std::get_if<Error>(&input);
  if (error == nullptr || !is_outage(*error)) return Answer{answer_}(input);
  const input::Hindered hindered{*error};
  retry_delay_ = std::min(kLongestRetryDelay, millis(retry_delay_.ms * 2));
  stall_ = {};
  relief_ = {};
  pending_ = service_.loop().after(retry_delay_, [this] { make(); });
  Answer{answer_}(hindered);
}

void StepRequest::make() {
  if (work_.outage) relief_ = service_.loop().after(kReliefAfter, [this] { answer(input::Unhindered{}); });
  if (work_.wake_at) {
    pending_ = service_.loop().at(*work_.wake_at, [this] { answer(Done{}); });
  } else if (!work_.doomed.empty()) {
    ask(AgentKill{.targets = work_.doomed});
  } else if (work_.reporting) {
    ask(report_of(*work_.reporting), fmt::format("{}/report/{}", work_.id, work_.reports));
  } else {
    make_for_stage();
  }
}

void StepRequest::make_for_stage() {
  const ProjectConfig& config = run_.config;
  const Task& task = work_.task;
  const Change& change = work_.change;
  const auto site = [&] { return run_.site_for(work_); };
  using enum CheckPlace;
  switch (work_.stage) {
    case Stage::claim: return ask(TaskClaim{run_.project(), task.id, kOwner});
    case Stage::prepare: return ask(RepoPrepare{site(), work_.refresh});
    case Stage::launch: return work_.errand == Errand::review ? launch_reviewer() : launch_worker();
    case Stage::send: return send();
    case Stage::turn: return await_turn();
    case Stage::deny: return ask(AgentAnswer{.target = agent(), .allow = false});
    case Stage::collect: return collect();
    case Stage::probe:
    case Stage::green: return check(workspace, change.head, proof_for(task, config));
    case Stage::red: return check(clean, change.earlier.front(), proof_for(task, config));
    case Stage::gate: return check(workspace, change.head, gate_for(task, config), true);
    case Stage::base: return check(clean, change.ground, config.gate, true);
    case Stage::base_red: return ask(RepoAwait{.site = site(), .leaves = change.ground});
    case Stage::park:
    case Stage::save: return ask(RepoRelease{site(), work_.committed, {}, work_.stage == Stage::park});
    case Stage::land:
      return ask(RepoLand{site(), change.base, change.head, commit_message(task, config), config.gate});
    case Stage::obstructed: return ask(RepoAwait{.site = site(), .base = change.base, .head = change.head});
    case Stage::close: return close();
    case Stage::after_land: return check(checkout, {}, config.after_land);
    case Stage::cleanup: return ask(RepoRelease{site(), false, change.head});
    case Stage::give_back: return give_back();
    case Stage::epic: return check(clean, {}, proof_for(task, config));
    case Stage::settle:
      return ask(TaskSettleEpic{run_.project(), task.id, work_.unreported.evidence.front()});
    case Stage::areas:
    case Stage::slot:
    case Stage::asked:
    case Stage::held:
    case Stage::hooks_changed:
    case Stage::done: return;
  }
}

void StepRequest::answer_soon(Input input) {
  pending_ = service_.loop().after({}, [this, input = std::move(input)] { answer(Input(input)); });
}

void StepRequest::check(CheckPlace place, std::optional<std::string> commit, Strings commands, bool is_gate) {
  ask(RepoCheck{run_.site_for(work_), place, std::move(commit), std::move(commands), is_gate});
}

void StepRequest::collect() {
  const ProjectConfig& config = run_.config;
  RepoCollect request{run_.site_for(work_),
                      commit_message(work_.task, config),
                      config.protected_,
                      {},
                      parse_acceptance(work_.task.acceptance).test_files()};
  request.protect.insert(request.protect.end(), {std::string("/") + kProjectConfigFile, "/.orcr"});
  for (const Strings* commands : {&config.gate, &config.area_gate, &config.setup, &config.after_land}) {
    request.commands.insert(request.commands.end(), commands->begin(), commands->end());
  }
  ask(request);
}

TaskReport StepRequest::report_of(const Progress& progress) const {
  return {run_.project(),         work_.task.id,     work_.token,
          progress.spend_attempt, progress.evidence, progress.tokens};
}

void StepRequest::close() {
  const Ending ending = work_.ending.value_or(Ending{});
  if (work_.token.empty()) {
    return ask(
        TaskUpdate{run_.project(), {work_.task.id}, {.status = TaskStatus::closed, .reason = ending.reason}});
  }
  TaskReport report = report_of(work_.unreported);
  report.status = TaskStatus::closed;
  report.reason = ending.reason;
  report.commit = ending.commit;
  ask(report);
}

void StepRequest::give_back() {
  if (work_.token.empty()) return answer_soon(Done{});
  TaskReport report = report_of(work_.unreported);
  report.status = TaskStatus::open;
  if (work_.ending && work_.ending->outcome == Outcome::set_aside) {
    report.status = TaskStatus::blocked;
    report.reason = work_.ending->reason;
  }
  ask(report);
}

}  // namespace orcr::dispatch
