// Starting a run.
#include <algorithm>

#include "common/base/random.h"
#include "common/config/providers.h"
#include "services/dispatcher/commands.h"

namespace orcr::dispatch {
namespace {

Status require_ready(const Task& task) {
  if (!task.not_ready && task.status == TaskStatus::open) return {};
  return state_conflict("not_ready",
                        fmt::format("{0} is not ready: {1}; see: orcr task show {0}", task.id,
                                    task.not_ready.value_or("it is " + std::string(name_of(task.status)))))
      .with("current_status", task.status);
}

}  // namespace

Environment environment_for_work(const std::optional<Environment>& callers, const Home& home) {
  Environment env = os::without_caller_marks(callers ? *callers : os::current_environment());
  env["ORCR_HOME"] = home.root();
  return env;
}

Result<Run*> Commands::open_run(Draft& draft) {
  RunRecord& record = draft.record;
  const Crew crew = crew_for(record.options, record.config, service_.config());
  // Otherwise a missing reviewer would come to light only after a worker had spent its tokens.
  for (const std::string& provider : {crew.worker, crew.reviewer.value_or(crew.worker)}) {
    ORCR_CHECK(command_of(provider, service_.config(), draft.env, record.options.project.root));
  }
  record.id = record.summary.run = new_uuid();
  record.started_at = now();
  record.started_awake = awake_ms();
  // Starting work says that the user has dealt with a login, as resuming does.
  std::erase_if(roster_.pauses, [](const auto& pause) { return !pause.second.until; });
  roster_.save_pauses();
  dispatcher_.schedule();
  return roster_.add(std::move(record), std::move(draft.env));
}

void Commands::handle(const SwarmStart& request, const Reply<RunStarted>& reply) {
  if (request.workers < 1 || request.workers > kMaxWorkers) {
    return reply(invalid_request("bad_value", fmt::format("workers must be from 1 to {}", kMaxWorkers)));
  }
  draft_run(request.options, request.env, reply, [this, request, reply](Draft draft) {
    RunRecord& record = draft.record;
    record.scope = request.scope;
    record.workers = request.workers;
    record.until_done = request.until_done;
    if (request.manager) record.manager.emplace();
    if (!record.scope.epic) return reply(start_swarm(std::move(draft)));
    consult(TaskShow{request.options.project, {*record.scope.epic}}, reply,
            [this, draft, reply](const ManyTasks& epic) mutable {
              draft.record.scope.epic = epic.tasks.front().id;
              reply(start_swarm(std::move(draft)));
            });
  });
}

Result<RunStarted> Commands::start_swarm(Draft draft) {
  const RunRecord& record = draft.record;
  ORCR_CHECK(require_gate(record.config, record.options.project.root));
  for (const auto& [id, other] : roster_.runs) {
    if (other.project().id == record.options.project.id && !other.task && other.state != RunState::stopped &&
        other.branch == record.branch && wire::pack(other.scope) == wire::pack(record.scope)) {
      return state_conflict("swarm_running",
                            fmt::format("a swarm is already {} on {}; see it with `orcr swarm attach`, "
                                        "or end it with `orcr swarm stop`",
                                        name_of(other.state), other.branch));
    }
  }
  const int64_t since = service_.known_seq();
  const Run& run = *ORCR_TRY(open_run(draft));
  roster_.announce(run, fmt::format("started on {} with {} workers", run.branch, run.workers));
  return RunStarted{run.id, run.branch, since, draft.warnings};
}

void Commands::handle(const WorkStart& request, const Reply<RunStarted>& reply) {
  draft_run(request.options, request.env, reply, [this, request, reply](Draft draft) {
    draft.record.timeout = request.timeout;
    consult(TaskShow{request.options.project, {request.id}}, reply,
            [this, draft, reply](const ManyTasks& found) { reply(start_work(draft, found.tasks.front())); });
  });
}

Result<RunStarted> Commands::start_work(Draft draft, const Task& task) {
  RunRecord& record = draft.record;
  ORCR_CHECK(require_gate(record.config, record.options.project.root));
  const int64_t since = service_.known_seq();
  Work* under_way = roster_.find(record.options.project, task.id);
  if (under_way == nullptr) {
    ORCR_CHECK(require_ready(task));
  } else if (const Run& earlier = roster_.run_of(*under_way); earlier.state != RunState::stopped) {
    // The command that started it may be gone.
    if (earlier.task) return RunStarted{earlier.id, under_way->branch, since, draft.warnings};
    return state_conflict("not_ready",
                          fmt::format("a swarm is working on {}; see `orcr swarm status`", task.id));
  }

  record.task = task.id;
  record.until_done = true;
  record.branch = under_way != nullptr ? under_way->branch : task.branch.value_or(record.branch);
  Run& run = *ORCR_TRY(open_run(draft));
  dispatcher_.watch_deadline(run);
  under_way != nullptr ? dispatcher_.adopt(run, *under_way) : dispatcher_.begin(run, task, Stage::areas);
  return RunStarted{run.id, run.branch, since, draft.warnings};
}

void Commands::handle(const WorkPreview& request, const Reply<WorkPlan>& reply) {
  const WorkStart& start = request.start;
  const auto preview = [this, reply](const RunRecord& record, const Task& task) {
    const Project& project = record.options.project;
    if (const Status gate = require_gate(record.config, project.root); !gate) return reply(gate.error());
    if (const Status ready = require_ready(task); !ready) return reply(ready.error());
    const Work work{.task = task, .branch = task.branch.value_or(record.branch)};
    const Crew crew = crew_for(record.options, record.config, service_.config());
    const WorkPlan plan{.task = task,
                        .branch = work.branch,
                        .worker = crew.worker,
                        .model = crew.model_for(tier_of(work, record.config)).model,
                        .reviewer = crew.reviewer,
                        .gate = record.config.gate};
    brief_worker(service_, project, work, record.config,
                 [plan = plan, project, reply](const Blanks& blanks) mutable {
                   auto text = prompt_from(project.root, "worker", blanks);
                   if (!text) return reply(text.error());
                   plan.prompt = std::move(*text);
                   reply(plan);
                 })
        .detach();
  };
  draft_run(start.options, start.env, reply, [this, start, reply, preview](const Draft& draft) {
    consult(
        TaskShow{start.options.project, {start.id}}, reply,
        [record = draft.record, preview](const ManyTasks& found) { preview(record, found.tasks.front()); });
  });
}

}  // namespace orcr::dispatch
