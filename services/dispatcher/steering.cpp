// What a person can do about runs and tasks that are under way.
#include <algorithm>

#include "services/dispatcher/commands.h"

namespace orcr::dispatch {
namespace {

Error only_for_people(std::string_view action, const std::string& role) {
  return state_conflict("not_allowed",
                        fmt::format("a swarm's own {} may not {}; that is for a person", role, action));
}

Error already_closed(const Task& task) {
  return state_conflict("closed",
                        fmt::format("{0} is already closed; to undo that: orcr task reopen {0}", task.id));
}

Strings ids_of(const ManyTasks& found) {
  Strings ids;
  for (const Task& task : found.tasks) ids.push_back(task.id);
  return ids;
}

}  // namespace

void Commands::handle(const SwarmWait& request, const Reply<RunSummary>& reply) {
  if (const auto summary = roster_.summary_of(request.run)) return reply(*summary);
  if (!roster_.runs.contains(request.run))
    return reply(not_found("there is no such run; see: orcr swarm status").with("target", request.run));
  dispatcher_.after_run(request.run, [this, request, reply] { handle(request, reply); });
}

void Commands::handle(const SwarmDirect& request, const Reply<RunViews>& reply) {
  const Directive directive = request.directive;
  // Resuming vouches for the repository's hooks, which an agent may have changed.
  if (request.caller_role && (directive == Directive::stop || directive == Directive::resume)) {
    return reply(only_for_people(fmt::format("{} it", name_of(directive)), *request.caller_role));
  }
  if (const int workers = request.workers.value_or(0);
      directive == Directive::scale && (workers < 1 || workers > kMaxWorkers)) {
    return reply(invalid_request("bad_value", fmt::format("workers must be from 1 to {}", kMaxWorkers)));
  }
  if (directive == Directive::focus && request.epic) {
    return consult(TaskShow{request.project, {*request.epic}}, reply,
                   [this, request = request, reply](const ManyTasks& epic) mutable {
                     request.epic = epic.tasks.front().id;
                     direct(request, reply, {});
                   });
  }
  const auto any = std::ranges::find_if(
      roster_.runs, [&](const auto& run) { return run.second.project().id == request.project.id; });
  if (directive != Directive::resume || any == roster_.runs.end()) return direct(request, reply, {});
  consult(RepoInspect{request.project, request.project.root, {}, any->second.env}, reply,
          [this, request, reply](const GitSetup& git) { direct(request, reply, git); });
}

void Commands::direct(const SwarmDirect& request, const Reply<RunViews>& reply,
                      const std::optional<GitSetup>& git) {
  const bool for_any_run = request.directive == Directive::resume || request.directive == Directive::stop;
  if (request.directive == Directive::resume) dispatcher_.resume_providers();
  RunViews views;
  for (auto& [id, run] : roster_.runs) {
    if (run.project().id != request.project.id || request.run.value_or(id) != id) continue;
    if (request.branch.value_or(run.branch) != run.branch) continue;
    if (!for_any_run && (run.task || run.state >= RunState::stopping)) continue;
    direct_run(run, request, git);
    roster_.save(run);
    views.swarms.push_back(view_of(run));
  }
  dispatcher_.schedule();
  if (views.swarms.empty() && !for_any_run) {
    return reply(not_found("no swarm is running in this project; start one with `orcr swarm start`"));
  }
  reply(views);
}

void Commands::direct_run(Run& run, const SwarmDirect& request, const std::optional<GitSetup>& git) {
  run.stale = true;
  switch (request.directive) {
    case Directive::pause:
      run.state = RunState::paused;
      return roster_.announce(run, "paused: running tasks go on, and no new ones start");
    case Directive::resume:
      if (run.state == RunState::paused) run.state = RunState::running;
      if (git) {
        run.options.project = request.project;  // It may have been moved.
        run.git.hooks_folder = git->hooks_folder;
        run.git.hooks_digest = git->hooks_digest;
      }
      for (const Work* work : roster_.works_of(run)) dispatcher_.feed(work->key(), input::Resumed{});
      if (run.state == RunState::running) roster_.announce(run, "resumed");
      return;
    case Directive::scale:
      run.workers = request.workers.value_or(run.workers);
      return roster_.announce(run, fmt::format("scaled to {} workers", run.workers));
    case Directive::focus:
      run.scope.epic = request.epic;
      run.fetching = {};
      return roster_.announce(run, "focused on " + request.epic.value_or("the whole project"));
    case Directive::stop:
      if (run.state != RunState::stopped) {
        run.state = RunState::stopping;
        roster_.announce(run,
                         request.force ? "stopping now" : "stopping once the running tasks have finished");
      }
      if (request.force) dispatcher_.cut_short(run, {Outcome::interrupted, "stopped; its work is saved"});
  }
}

void Commands::handle(const WorkDecide& request, const Reply<ManyTasks>& reply) {
  if (request.caller_role) return reply(only_for_people("approve or reject a change", *request.caller_role));
  if (request.rejection && trim(*request.rejection).empty()) {
    return reply(invalid_request("text_required", "say what the worker should change"));
  }
  consult(TaskShow{request.project, request.ids}, reply, [this, request, reply](const ManyTasks& found) {
    for (const Task& task : found.tasks) {
      const Work* work = roster_.find(request.project, task.id);
      if (work != nullptr && work->stage == Stage::held) continue;
      return reply(
          state_conflict("not_held",
                         fmt::format("{} has no change that is held; see `orcr swarm status`", task.id))
              .with("current_status", task.status));
    }
    for (const Task& task : found.tasks)
      dispatcher_.feed(request.project.id + "/" + task.id, input::Decided{request.rejection});
    reply(found);
  });
}

void Commands::handle(const WorkCancel& request, const Reply<ManyTasks>& reply) {
  consult(TaskShow{request.project, request.ids}, reply, [this, request, reply](const ManyTasks& found) {
    const Strings ids = ids_of(found);
    for (const Task& task : found.tasks) {
      if (task.id == request.caller_task) return reply(only_for_people("cancel its own task", "agent"));
      if (task.status == TaskStatus::closed) return reply(already_closed(task));
    }
    // What was not running, or had not been claimed yet, is still to be set aside.
    const auto set_aside_the_rest = [this, request, ids, reply](const ManyTasks& stopped) {
      TaskUpdate update{request.project, {}, {.status = TaskStatus::blocked, .reason = "canceled"}};
      for (const Task& task : stopped.tasks) {
        if (task.status == TaskStatus::open || task.status == TaskStatus::in_progress)
          update.ids.push_back(task.id);
      }
      if (update.ids.empty()) return reply(stopped);
      consult(update, reply, [this, request, ids, reply](const ManyTasks&) {
        consult(TaskShow{request.project, ids}, reply, reply);
      });
    };
    const auto running = std::make_shared<size_t>(ids.size());
    for (const std::string& id : ids) {
      const std::string key = request.project.id + "/" + id;
      dispatcher_.feed(key, input::Stop{{Outcome::set_aside, "canceled"}});
      dispatcher_.after_work(key, [this, request, ids, reply, running, set_aside_the_rest] {
        if (--*running == 0) consult(TaskShow{request.project, ids}, reply, set_aside_the_rest);
      });
    }
    if (ids.empty()) reply(found);
  });
}

void Commands::handle(const WorkCheckout& request, const Reply<CheckedOut>& reply) {
  const auto check_out = [this, reply](const Draft& draft, const Task& task) {
    const RunRecord& record = draft.record;
    const Work* work = roster_.find(record.options.project, task.id);
    if (work != nullptr && work->stage != Stage::held) {
      return reply(state_conflict(
          "task_running",
          fmt::format("{0} is being worked on; stop it first with `orcr task cancel {0}`", task.id)));
    }
    if (task.status == TaskStatus::closed) return reply(already_closed(task));
    const std::string branch = work != nullptr ? work->branch : task.branch.value_or(record.branch);
    const Site site{record.options.project, task.id, branch, record.config.recipe(), record.git, draft.env};
    consult(RepoPrepare{site, Refresh::keep}, reply,
            [reply](const Workspace& workspace) { reply(CheckedOut{workspace.path}); });
  };
  draft_run({.project = request.project}, request.env, reply,
            [this, request, reply, check_out](const Draft& draft) {
              consult(TaskShow{request.project, {request.id}}, reply,
                      [draft, check_out](const ManyTasks& found) { check_out(draft, found.tasks.front()); });
            });
}

void Commands::handle(const SwarmCleanup& request, const Reply<Removals>& reply) {
  draft_run({.project = request.project}, request.env, reply, [this, request, reply](const Draft& draft) {
    consult(AgentLs{}, reply, [this, request, reply, draft](const AgentList& live) {
      const RunRecord& record = draft.record;
      RepoCleanup cleanup{
          {request.project, "", record.branch, record.config.recipe(), record.git, draft.env}};
      cleanup.dry_run = request.dry_run;
      for (const Work* work : roster_.works_in(request.project.id)) {
        if (work->stage != Stage::held) cleanup.active_tasks.push_back(work->task.id);
      }
      for (const Agent& agent : live.agents) cleanup.folders_in_use.push_back(agent.cwd.value_or(""));
      consult(cleanup, reply, reply);
    });
  });
}

}  // namespace orcr::dispatch
