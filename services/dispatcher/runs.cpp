// Filling a run's slots, and seeing when it is over.
#include <algorithm>

#include "services/dispatcher/dispatcher.h"

namespace orcr::dispatch {

Need need_of(const Work& work) {
  Need need{std::string(work.phase()), work.task.id, work.waits_for, "orcr swarm resume"};
  if (work.outage) return {"outage", need.task, work.outage->message, need.command};
  if (work.stage == Stage::held) need.command = "orcr task approve " + shell_quote(work.task.id);
  if (work.stage == Stage::obstructed) need.command = "git status";
  if (work.stage == Stage::asked)
    need.command = fmt::format("orcr agent send /{} TEXT", work.hand().value_or(Hand{}).path);
  return need;
}

Need need_of(const ProviderPause& pause) {
  return {"login", {}, pause.provider + " is not logged in; log in first", "orcr swarm resume"};
}

Need need_of(const Task& set_aside) {
  return {"set_aside", set_aside.id, set_aside.blocked_reason.value_or(""),
          fmt::format("orcr task update {} --status open", shell_quote(set_aside.id))};
}

// Once for all that happens in one pass of the loop.
void Dispatcher::schedule() {
  if (scheduling_) return;
  scheduling_ = service_.loop().after({}, [this] {
    const Watch this_pass = std::move(scheduling_);
    for (auto each = roster_.runs.begin(); each != roster_.runs.end();) tend((each++)->second);
    make_room();
  });
}

void Dispatcher::after_run(const std::string& run, Action action) {
  waiters_.emplace(run, std::move(action));
}

std::optional<std::string> Dispatcher::hindrance(const Run& run) const {
  if (run.state != RunState::running) return std::string(name_of(run.state));
  for (const Work* work : roster_.works_in(run.project().id)) {
    if (work->stage == Stage::base_red && (work->run == run.id || work->branch == run.branch))
      return "base_red";
    if (work->outage) return "outage";
  }
  const auto pause = roster_.pauses.find(run.crew.worker);
  return pause == roster_.pauses.end() ? std::nullopt : std::optional(pause->second.reason);
}

void Dispatcher::tend(Run& run) {
  if (run.state == RunState::stopped && roster_.works_of(run).empty()) return roster_.drop(run);
  roster_.read_config(run);
  const int room = fill_slots(run);
  if (room > 0 && run.stale && !run.fetching) fetch(run, room);
  tend_manager(run);
  if (is_spent(run, room)) finish(run);
}

// Returns how many new tasks it may take.
int Dispatcher::fill_slots(Run& run) {
  for (const Work* work : grant_areas(roster_.works_in(run.project().id)))
    feed(work->key(), input::Granted{});
  const Slots slots = grant_slots(roster_.works_of(run), run.workers, [&](const Work& work) {
    return !roster_.pauses.contains(run.crew.provider_for(work));
  });
  for (const Work* work : slots.granted) feed(work->key(), input::Granted{});
  return run.task || hindrance(run) ? 0 : slots.room;
}

void Dispatcher::fetch(Run& run, int room) {
  const Works works = roster_.works_in(run.project().id);
  const std::set<std::string> areas = busy_areas(works);
  // The tasks of these works may be open, and so be offered again.
  const auto unclaimed = std::ranges::count_if(
      works, [](const Work* work) { return work->token.empty() || work->stage == Stage::give_back; });
  const int limit = room + static_cast<int>(unclaimed);
  run.stale = false;
  if (run.manager) find_childless_epics(run);
  run.fetching =
      service_.ask(TaskCandidates{run.project(), run.scope, limit, {areas.begin(), areas.end()}, kOwner},
                   [this, &run, limit](const Result<Candidates>& candidates) {
                     const Watch this_call = std::move(run.fetching);
                     candidates ? admit(run, *candidates, limit) : fetch_failed(run, candidates.error());
                     schedule();
                   });
}

void Dispatcher::fetch_failed(Run& run, const Error& error) {
  if (!is_outage(error)) return halt(run, error);
  run.fetching = service_.loop().after(seconds(1), [this, &run] {
    look_again(run.project().id);
    run.fetching = {};
  });
}

void Dispatcher::admit(Run& run, const Candidates& candidates, int asked_for) {
  int room = fill_slots(run);
  const std::set<std::string> busy = busy_areas(roster_.works_in(run.project().id));
  if (std::ssize(candidates.tasks) >= asked_for) run.stale = true;
  for (const Task& task : candidates.tasks) {
    if (roster_.find(run.project(), task.id) != nullptr) continue;
    if (room == 0 ||
        std::ranges::any_of(task.areas, [&](const std::string& area) { return busy.contains(area); })) {
      run.stale = true;
      continue;
    }
    --room;
    begin(run, task, Stage::claim);
  }
  for (const Task& epic : candidates.finished_epics) {
    if (run.state == RunState::running && roster_.find(run.project(), epic.id) == nullptr)
      begin(run, epic, Stage::epic);
  }
  const auto wake = [this, project = run.project().id] { look_again(project); };
  run.deferral = candidates.next_deferral ? service_.loop().at(*candidates.next_deferral, wake) : Watch();
}

// Whether it will move on by itself, rather than when a person or another work does.
bool Dispatcher::advances(const Work& work) const {
  if (work.is_cut_off()) return false;
  if (work.wake_at || !work.doomed.empty() || work.reporting) return true;
  if (work.stage == Stage::slot) {
    if (std::ranges::any_of(roster_.works_in(work.project), &Work::is_cut_off)) return false;
    const auto pause = roster_.pauses.find(roster_.runs.at(work.run).crew.provider_for(work));
    return pause == roster_.pauses.end() || pause->second.until.has_value();
  }
  if (work.stage == Stage::turn && work.hand() && work.hand()->queued) {
    return std::ranges::none_of(roster_.works,
                                [](const auto& other) { return other.second.stage == Stage::asked; });
  }
  return work.stage != Stage::areas && !work.needs_person();
}

bool Dispatcher::is_spent(const Run& run, int room) const {
  const bool stopping = run.state == RunState::stopping;
  if (run.finishing || run.state == RunState::stopped || (!stopping && !run.until_done)) return false;
  if (run.fetching || run.managing || (room > 0 && run.stale)) return false;
  // Someone who watches one task can answer it, or get out of its way.
  const bool watched = run.task && !stopping;
  for (const Work* work : roster_.works_of(run)) {
    if (advances(*work) || (watched && work->is_in({Stage::areas, Stage::asked, Stage::obstructed})))
      return false;
  }
  const auto reason = hindrance(run);
  return stopping || run.task || (reason != "paused" && reason != "limit");
}

void Dispatcher::finish(Run& run) {
  const auto close = [this, &run](const std::vector<Task>& left) {
    const Watch this_call = std::move(run.finishing);
    is_spent(run, fill_slots(run)) ? sum_up(run, left) : schedule();
  };
  const auto listed = [this, &run, close](const Result<ManyTasks>& left) {
    // Otherwise the summary would say that nothing is left.
    if (!left && !run.summary.error && left.error().code != ErrorCode::not_found)
      run.summary.error = left.error();
    std::vector<Task> tasks = left.value_or(ManyTasks{}).tasks;
    if (!run.scope.epic) return close(tasks);
    // The epic is not beneath itself, but its own `Cmd:` may have failed.
    run.finishing = service_.ask(TaskShow{run.project(), {*run.scope.epic}},
                                 [close, tasks](const Result<ManyTasks>& epic) mutable {
                                   if (epic && epic->tasks.front().status == TaskStatus::blocked)
                                     tasks.push_back(epic->tasks.front());
                                   close(tasks);
                                 });
  };
  TaskFilter filter{.epic = run.scope.epic};
  if (run.scope.label) filter.labels = {*run.scope.label};
  const Strings ids = run.task ? Strings{*run.task} : run.scope.ids;
  run.finishing = ids.empty() ? service_.ask(TaskList{run.project(), filter}, listed)
                              : service_.ask(TaskShow{run.project(), ids}, listed);
}

// A work that only this run could take further is put back, with what it has done saved.
bool Dispatcher::withdraw_stranded(Run& run) {
  bool withdrawing = false;
  for (const Work* work : roster_.works_of(run)) {
    if (work->is_cut_off() || work->is_in({Stage::held, Stage::asked, Stage::obstructed})) continue;
    if (work->stage == Stage::areas && work->after_areas != Stage::claim) continue;
    if (work->needs_person())
      run.summary.needs.emplace_back(need_of(*work)).command = "orcr work " + shell_quote(work->task.id);
    feed(work->key(), input::Stop{{Outcome::interrupted, "its work is saved, and it is open again"}});
    withdrawing = true;
  }
  if (withdrawing) {
    run.state = RunState::stopping;
    roster_.save(run);
  }
  return withdrawing;
}

void Dispatcher::sum_up(Run& run, const std::vector<Task>& left) {
  // What is left may be in another run's hands, or wait for a task or an area that is.
  const auto is_pending = [](const Task& task) {
    return task.status == TaskStatus::open || task.status == TaskStatus::in_progress;
  };
  const auto others_advance = [&](const Work* work) { return advances(*work); };
  if (run.state == RunState::running && !run.task && std::ranges::any_of(left, is_pending) &&
      std::ranges::any_of(roster_.works_in(run.project().id), others_advance)) {
    return;
  }

  if (withdraw_stranded(run)) return;

  RunSummary& summary = run.summary;
  for (const Work* work : roster_.works_of(run)) {
    if (work->needs_person()) summary.needs.push_back(need_of(*work));
    if (run.task) summary.outcome = Outcome::held;
  }
  for (const auto& [provider, pause] : roster_.pauses) {
    if (!pause.until && (provider == run.crew.worker || provider == run.crew.reviewer))
      summary.needs.push_back(need_of(pause));
  }
  for (const Task& task : left) {
    const Work* work = roster_.find(run.project(), task.id);
    if (task.status == TaskStatus::blocked) summary.needs.push_back(need_of(task));
    const bool blocked =
        task.status == TaskStatus::blocked || (work != nullptr && work->stage == Stage::held);
    if (task.status != TaskStatus::closed) (blocked ? summary.blocked : summary.remaining).push_back(task.id);
  }
  summary.elapsed_ms = now() - run.started_at;
  run.state = RunState::stopped;
  run.deadline = {};
  if (run.manager) end_manager_turn(run, false);
  roster_.keep_summary(run);
  roster_.save(run);
  roster_.announce(run, fmt::format("stopped: {} landed, {} blocked, {} remaining", run.landed,
                                    summary.blocked.size(), summary.remaining.size()));
  while (const auto waiter = waiters_.extract(run.id)) waiter.mapped()();
  schedule();
}

}  // namespace orcr::dispatch
