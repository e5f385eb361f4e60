// swarm.status
#include <algorithm>

#include "services/dispatcher/commands.h"

namespace orcr::dispatch {
namespace {

constexpr int kMaxWaitingShown = 100;

WorkView view_of_work(const Work& work, const ProjectConfig& config) {
  WorkView view{.task = work.task.id,
                .title = work.task.title,
                .run = work.run,
                .branch = work.branch,
                .stage = std::string(work.phase()),
                .attempt = work.attempt(),
                .tier = tier_of(work, config),
                .tokens = work.tokens,
                .age_ms = now() - work.started_at};
  if (const auto& hand = work.hand()) view.agent = hand->path;
  if (work.worker) view.context_percent = work.worker->context_percent;
  if (!work.workspace.path.empty()) view.worktree = work.workspace.path;
  return view;
}

}  // namespace

RunView Commands::view_of(const Run& run) const {
  RunView view{run.id,
               run.state,
               {},
               run.branch,
               run.task,
               run.scope,
               run.workers,
               {},
               run.started_at,
               run.landed,
               run.summary.gate_runs,
               run.summary.tokens};
  if (run.state == RunState::running) view.reason = dispatcher_.hindrance(run);
  if (view.reason) view.state = RunState::paused;
  if (run.manager && !run.manager->uuid.empty()) view.manager = run.manager->uuid;
  return view;
}

SwarmReport Commands::report_on(const Project& project) {
  SwarmReport report;
  for (const auto& [id, run] : roster_.runs) {
    if (run.project().id != project.id || run.state == RunState::stopped) continue;
    const RunView& view = report.swarms.emplace_back(view_of(run));
    if (view.state < report.state) std::tie(report.state, report.reason) = std::tie(view.state, view.reason);
    report.tokens += view.tokens;
    report.gate_runs += view.gate_runs;
  }
  if (const auto last = report.swarms.empty() ? roster_.last_summary_in(project) : std::nullopt) {
    std::tie(report.tokens, report.gate_runs) = std::tie(last->tokens, last->gate_runs);
    if (last->error) report.needs.push_back({"stopped", {}, last->error->message, "orcr swarm start"});
    std::ranges::copy_if(last->needs, std::back_inserter(report.needs),
                         [](const Need& need) { return need.kind == "stopped"; });
  }

  Works works = roster_.works_in(project.id);
  std::ranges::stable_sort(works, {}, [](const Work* work) {
    return work->stage == Stage::land ? work->since : work->started_at;
  });
  for (const Work* work : works) {
    if (work->needs_person() || work->outage) report.needs.push_back(need_of(*work));
    if (work->stage == Stage::held) continue;
    const bool landing = work->stage >= Stage::park && work->stage <= Stage::close;
    (landing ? report.merge_queue : report.workers)
        .push_back(view_of_work(*work, roster_.run_of(*work).config));
  }
  for (const auto& [provider, pause] : roster_.pauses) {
    report.paused_providers.push_back(pause);
    if (!pause.until) report.needs.push_back(need_of(pause));
  }
  return report;
}

void Commands::handle(const SwarmStatus& request, const Reply<SwarmReport>& reply) {
  const Project& project = request.project;
  const TaskList set_aside{project, {.view = TaskView::blocked, .status = TaskStatus::blocked}};
  const TaskList waiting{project,
                         {.view = TaskView::blocked, .status = TaskStatus::open, .limit = kMaxWaitingShown}};
  consult(TaskCount{project, {}}, reply, [=, this](const TaskCounts& counts) {
    consult(set_aside, reply, [=, this](const ManyTasks& blocked) {
      consult(waiting, reply, [=, this](const ManyTasks& open) {
        SwarmReport report = report_on(project);
        report.queue = counts;
        for (const Task& task : blocked.tasks) report.needs.push_back(need_of(task));
        for (const Task& task : open.tasks) report.waiting.push_back({task.id, task.not_ready.value_or("")});
        reply(report);
      });
    });
  });
}

}  // namespace orcr::dispatch
