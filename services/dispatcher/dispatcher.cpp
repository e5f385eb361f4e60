#include "services/dispatcher/dispatcher.h"

#include <algorithm>

#include "common/base/random.h"
#include "common/protocol/memory.h"
#include "services/dispatcher/stepper.h"

namespace orcr::dispatch {
namespace {

constexpr int kTimesToldOfOneTask = 2;

}  // namespace

Dispatcher::Dispatcher(Service& service, Roster& roster) : service_(service), roster_(roster) {
  for (const auto& [key, work] : roster_.works) make_request(work);
  for (auto& [id, run] : roster_.runs) watch_deadline(run);
  watch_pauses();
  listen();
}

void Dispatcher::begin(Run& run, const Task& task, Stage stage) {
  Work work{.id = new_uuid(),
            .run = run.id,
            .project = run.project().id,
            .task = task,
            .branch = task.branch.value_or(run.branch),
            .started_at = now(),
            .stage = stage,
            .since = now()};
  work.task.evidence.reset();
  roster_.save(work);
  make_request(roster_.works.emplace(work.key(), work).first->second);
  schedule();
}

void Dispatcher::adopt(Run& run, Work& work) {
  work.run = run.id;
  if (work.needs_person() && work.stage != Stage::held) {
    roster_.emit(work.task.id, WorkProgressed{work.project, run.id, work.task.id, std::string(work.phase()),
                                              false, work.attempt(), work.waits_for});
  }
  make_request(work);
  feed(work.key(), input::Resumed{});
}

void Dispatcher::make_request(const Work& work) {
  std::unique_ptr<StepRequest>& request = requests_[work.key()];
  request.reset();
  request = std::make_unique<StepRequest>(service_, roster_.run_of(work), work,
                                          [this, key = work.key()](const Input& input) { feed(key, input); });
}

void Dispatcher::feed(const std::string& key, const Input& input) {
  const auto found = roster_.works.find(key);
  if (found == roster_.works.end()) return;
  Work& work = found->second;
  Run& run = roster_.run_of(work);
  const int64_t step_before = work.step;
  const bool held_areas = work.holds_areas();
  Effects effects = step(work, input, {run.config, run.crew, now()});

  const std::optional<Error> halted = std::exchange(effects.halt, {});
  const int64_t tokens = effects.tokens;
  apply(run, work, std::move(effects));
  if (work.stage == Stage::done || (held_areas && !work.holds_areas())) look_again(work.project);
  if (work.stage == Stage::done) {
    conclude(run, work);
  } else {
    roster_.save(work);
    if (work.step != step_before) make_request(work);
  }
  if (halted) halt(run, *halted);
  spend(run, tokens);
  schedule();
}

void Dispatcher::apply(Run& run, const Work& work, Effects effects) {
  for (const auto& event : effects.events) {
    std::visit([&](const auto& each) { roster_.emit(work.task.id, each); }, event);
  }
  if (effects.pause) pause_provider(*effects.pause);
  if (effects.reply) service_.tell(MemoryLearn{run.project(), *effects.reply, work.task.id});
  if (effects.lesson) {
    const std::string text =
        fmt::format("A change for \"{}\" was rejected, then fixed: {}", work.task.title, *effects.lesson);
    service_.tell(
        MemoryAdd{.project = run.project(), .text = std::string(head_of(text, 1000)), .task = work.task.id});
  }
  run.summary.gate_runs += effects.gate_runs;
  if (effects.gate_runs > 0) roster_.save(run);
}

void Dispatcher::conclude(Run& run, const Work& work) {
  const std::string key = work.key();
  const Ending ending = work.ending.value_or(Ending{});
  const bool aside = ending.outcome == Outcome::set_aside;
  roster_.emit(work.task.id,
               WorkEnded{work.project, run.id, work.task.id, ending.outcome, ending.commit, ending.reason});
  if (ending.outcome == Outcome::landed) roster_.note_landing(run, work.task.id);
  if (aside)
    tell_manager(run, work.task.id, fmt::format("was set aside: {}", first_line(ending.reason)),
                 kTimesToldOfOneTask);
  if (run.task) run.summary.outcome = ending.outcome;
  roster_.save(run);
  requests_.erase(key);
  roster_.drop(work);
  while (const auto waiter = waiters_.extract(key)) service_.loop().soon(waiter.mapped());
}

void Dispatcher::after_work(const std::string& key, Action action) {
  roster_.works.contains(key) ? void(waiters_.emplace(key, std::move(action))) : action();
}

void Dispatcher::cut_short(Run& run, const Ending& ending) {
  if (run.state != RunState::stopped) run.state = RunState::stopping;
  if (run.manager) end_manager_turn(run, false);
  roster_.save(run);
  for (const Work* work : roster_.works_of(run)) {
    if (work->stage != Stage::held) feed(work->key(), input::Stop{ending});
  }
  schedule();
}

void Dispatcher::halt(Run& run, const Error& error) {
  if (run.summary.error) return;
  run.summary.error = error;
  cut_short(run, {Outcome::interrupted, "the run was stopped"});
  roster_.announce(run, fmt::format("stopping: {}", first_line(error.message)));
}

void Dispatcher::spend(Run& run, int64_t tokens) {
  if (tokens == 0) return;
  const int64_t before = std::exchange(run.summary.tokens, run.summary.tokens + tokens);
  roster_.save(run);
  const auto budget = run.config.budget.run_tokens;
  if (!budget || run.summary.tokens <= *budget || (before > *budget && run.state >= RunState::stopping))
    return;
  const std::string reason = fmt::format("the run's budget of {} tokens is spent", *budget);
  run.summary.needs.push_back({"stopped", {}, reason, "orcr swarm start"});
  cut_short(run, {Outcome::interrupted, reason});
  roster_.announce(run, "stopping: " + reason);
}

void Dispatcher::watch_deadline(Run& run) {
  if (!run.timeout || run.state == RunState::stopped) return;
  // The awake clock starts again when the machine does.
  const int64_t used = std::max<int64_t>(0, awake_ms() - run.started_awake);
  run.deadline = service_.loop().after({std::max<int64_t>(0, run.timeout->ms - used)}, [this, &run] {
    cut_short(run, {Outcome::timed_out, "timed out after " + to_string(run.timeout.value_or(Duration{}))});
  });
}

}  // namespace orcr::dispatch
