#include "services/dispatcher/dispatcher.h"

#include <algorithm>

#include "common/base/random.h"
#include "common/protocol/memory.h"
#include "common/protocol/task_events.h"
#include "services/dispatcher/stepper.h"

namespace orcr::dispatch {
namespace {

constexpr int kTimesToldOfOneTask = 2;

}  // namespace

Dispatcher::Dispatcher(Service& service, Roster& roster) : service_(service), roster_(roster) {
  for (const auto& [key, work] : roster_.works) make_request(work);
  for (auto& [id, run] : roster_.runs) watch_deadline(run);
  watch_pauses();
  service_.on_events({"task.*", std::string(AgentUsage::kKind), std::string(AgentStatusChanged::kKind)},
                     [this](const std::vector<JournalEntry>& entries) {
                       for (const JournalEntry& entry : entries) hear(entry);
                       if (!entries.empty()) return;
                       // Anything may have happened while nobody listened.
                       compare_claims();
                       look_again("");
                       for (const Work* work : roster_.all_works()) feed(work->key(), input::Stirred{});
                     });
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

void Dispatcher::pause_provider(const ProviderPause& pause) {
  const auto [known, is_new] = roster_.pauses.try_emplace(pause.provider, pause);
  if (!is_new && known->second.until && (!pause.until || pause.until > known->second.until))
    known->second = pause;
  watch_pauses();
}

void Dispatcher::resume_providers() {
  roster_.pauses.clear();
  watch_pauses();
}

void Dispatcher::watch_pauses() {
  std::erase_if(roster_.pauses,
                [](const auto& entry) { return entry.second.until && *entry.second.until <= now(); });
  roster_.save_pauses();
  std::optional<Timestamp> next;
  for (const auto& [provider, pause] : roster_.pauses) {
    if (pause.until) next = std::min(next.value_or(*pause.until), *pause.until);
  }
  unpausing_ = next ? service_.loop().at(*next, [this] { watch_pauses(); }) : Watch();
  schedule();
}

void Dispatcher::hear(const JournalEntry& entry) {
  if (entry.kind == AgentUsage::kKind) {
    if (const auto usage = wire::unpack<AgentUsage>(entry.fields.bytes)) hear_usage(*usage);
  } else if (entry.kind == AgentStatusChanged::kKind) {
    const Work* work = roster_.employer_of(entry.ref);
    if (work != nullptr && work->stage == Stage::asked) feed(work->key(), input::Stirred{});
  } else {
    if (entry.kind == TaskClaimLost::kKind || entry.kind == TasksLoaded::kKind) compare_claims();
    const auto change = wire::unpack<TaskStatusChanged>(entry.fields.bytes).value_or(TaskStatusChanged{});
    if (change.owner != kOwner || change.status != TaskStatus::in_progress) look_again(change.project);
  }
}

void Dispatcher::hear_usage(const AgentUsage& usage) {
  if (const Work* work = roster_.employer_of(usage.uuid)) {
    return feed(work->key(), input::Usage{usage.uuid, usage.tokens, usage.context_percent});
  }
  for (auto& [id, run] : roster_.runs) {
    if (!run.manager || run.manager->uuid != usage.uuid) continue;
    const int64_t total = usage.tokens.input + usage.tokens.output;
    spend(run, total - std::exchange(run.manager->tokens, total));
  }
}

// "" stands for every project.
void Dispatcher::look_again(const std::string& project) {
  for (auto& [id, run] : roster_.runs) run.stale = run.stale || run.project().id.starts_with(project);
  schedule();
}

// A work without its claim is stopped, and a claim without its work is given back.
void Dispatcher::compare_claims() {
  std::map<std::string, std::string> tokens;  // Only these are sure to be older than the answer.
  for (const auto& [key, work] : roster_.works) tokens[key] = work.token;
  service_.call(TaskClaims{kOwner}, [this, tokens](const Result<Claims>& claims) mutable {
    if (!claims) return log::warning("cannot read the claims: {}", claims.error().message);
    for (const Claim& claim : claims->claims) {
      const std::string key = claim.project.id + "/" + claim.task.id;
      const auto known = tokens.find(key);
      if (known != tokens.end() && known->second == claim.token) {
        tokens.erase(known);
      } else if (known == tokens.end() && !roster_.works.contains(key)) {
        service_.tell(TaskReport{
            .project = claim.project, .id = claim.task.id, .token = claim.token, .status = TaskStatus::open});
        roster_.emit(claim.task.id, WorkHealed{claim.project.id, "", claim.task.id, Sign::orphaned,
                                               "it was in progress with no agent, so it is requeued"});
      } else if (known != tokens.end() && !known->second.empty()) {
        after_work(key, [this] { compare_claims(); });
      }
    }
    for (const auto& [key, token] : tokens) {
      const auto work = roster_.works.find(key);
      if (token.empty() || work == roster_.works.end() || work->second.token != token ||
          work->second.is_ending())
        continue;
      feed(key, input::Stop{{Outcome::interrupted, "the task was changed while it ran"}, true});
    }
  });
}

// While an agent is queued behind a cap, idle workers give way to it.
void Dispatcher::make_room() {
  const Works works = roster_.all_works();
  const auto is_queued = [](const Work* work) { return work->hand() && work->hand()->queued; };
  if (making_room_ || std::ranges::none_of(works, is_queued) ||
      std::ranges::none_of(works, &Work::has_idle_worker))
    return;
  making_room_ = service_.ask(AgentLs{.managed = true}, [this](const Result<AgentList>& list) {
    const std::vector<Agent> live = list.value_or(AgentList{}).agents;
    for (const Agent& agent : live) {
      Work* work = agent.status == AgentStatus::queued ? nullptr : roster_.employer_of(agent.uuid);
      if (work != nullptr && work->hand() && work->hand()->uuid == agent.uuid) work->hand()->queued = false;
    }
    const Config& config = service_.config();
    const Caps caps{config.max_agents(),
                    [&](const std::string& provider) { return config.max_agents_of(provider); }};
    AgentKill kill;
    for (const Work* work : choose_evictions(roster_.all_works(), live, caps)) {
      kill.targets.push_back(work->worker.value_or(Hand{}).uuid);
      feed(work->key(), input::Evicted{});
    }
    const auto again = [this](const Result<KillResult>& /*killed*/) {
      schedule();
      making_room_ = {};
    };
    making_room_ = kill.targets.empty() ? Watch() : service_.ask(kill, again);
  });
}

}  // namespace orcr::dispatch
