#include "services/scheduler/runner.h"

#include <algorithm>

#include "common/base/random.h"
#include "common/protocol/reservation.h"
#include "common/service/job_runner.h"

namespace orcr::scheduler {

Runner::Runner(Service& service, Ledger& ledger) : service_(service), ledger_(ledger) {
  for (const StoredRun& run : ledger.all_open_runs()) {
    if (run.run.status != LoopRunStatus::pending) follow(run);
  }
}

StoredRun Runner::current(const LoopRun& run) {
  return ledger_.run({.uuid = run.loop_uuid}, run.uuid).value();
}

LoopRun Runner::add(const LoopInfo& loop, LoopRunKind kind, Timestamp due_at, bool start_now) {
  StoredRun stored{{.uuid = new_uuid(),
                    .loop_uuid = loop.uuid,
                    .loop = loop.name,
                    .kind = kind,
                    .due_at = due_at,
                    .created_at = now()}};
  LoopRun& run = stored.run;
  do {
    run.run_id = "r" + random_word(5);
    run.path = loop.name + "/" + run.run_id;
  } while (os::exists(ledger_.folder_of(run)));
  ledger_.save(stored);
  ledger_.note(loop.uuid, run.run_id, loop.uuid, LoopFired{loop.uuid, run.run_id, due_at, !start_now});
  if (start_now) start(loop, stored);
  return run;
}

void Runner::start_pending(const LoopInfo& loop) {
  if (loop.status != LoopStatus::active && loop.ended_reason != LoopEnding::fired) return;
  std::vector<StoredRun> runs = ledger_.open_runs(loop.uuid);
  const auto is_pending = [](const StoredRun& run) { return run.run.status == LoopRunStatus::pending; };
  auto room = loop.max_concurrency - (std::ssize(runs) - std::ranges::count_if(runs, is_pending));
  for (StoredRun& run : runs) {
    if (is_pending(run) && room-- > 0) start(loop, run);
  }
}

Result<os::JobLaunch> Runner::launch_of(const LoopInfo& loop, const LoopRun& run) const {
  const Config& config = service_.config();
  os::JobLaunch launch{.argv = {os::helper_path("orcr-runlog"), ledger_.folder_of(run) / "run.log",
                                std::to_string(config.logs.max_bytes), std::to_string(config.logs.max_files)},
                       .cwd = loop.cwd,
                       .env = os::without_caller_marks(os::current_environment()),
                       .grace = config.timings.run_term_grace};
  launch.argv.insert(launch.argv.end(), loop.argv.begin(), loop.argv.end());
  // For when the server is away. Otherwise its own timer comes first, and bars new agents too.
  if (loop.timeout) launch.timeout = millis(loop.timeout->ms + 500);
  const std::string own = ORCR_TRY(os::read_file(ledger_.environment_file(loop.uuid)));
  ORCR_CHECK(wire::unpack(own, wire::kTypeOf<Environment>, &launch.env));
  os::add_tools_to_path(launch.env);
  launch.env["PWD"] = loop.cwd;
  launch.env["ORCR_ID"] = run.uuid;
  launch.env["ORCR_PATH"] = run.path;
  launch.env["ORCR_LOOP_DATA_DIR"] = service_.home().data() / loop.name;
  return launch;
}

void Runner::start(const LoopInfo& loop, StoredRun& run) {
  run.run.status = LoopRunStatus::running;
  run.run.started_at = now();
  run.awake_at_start = awake_ms();
  ledger_.save(run);
  const auto launch = launch_of(loop, run.run);
  log::if_failed(launch ? job_of(run.run).prepare(*launch) : launch.error(), "starting " + run.run.path);
  follow(run);
}

// The same for a new run, one that is being stopped, and either after a restart.
void Runner::follow(const StoredRun& run) {
  active_[run.run.uuid];
  share_reservation(run.run.loop, [this, run = run.run] {
    const auto found = active_.find(run.uuid);
    if (found == active_.end()) return;
    Active& active = found->second;
    const StoredRun stored = current(run);
    const os::Job job = job_of(run);
    if (stored.stopping_as) std::ignore = job.stop();
    if (active.job) return;

    active.folder = service_.loop()
                        .on_change(job.folder(), [this, run](std::string_view) { note_pid(run); })
                        .value_or(Watch());
    active.job =
        run_job(service_.loop(), job, [this, run](const os::JobState& state) { on_exit(run, state); });
    note_pid(run);
    if (const auto timeout = ledger_.loop(run.loop_uuid).timeout) {
      active.timeout =
          service_.loop().after(millis(stored.awake_at_start + timeout->ms - awake_ms()), [this, run] {
            if (!job_of(run).state().value_or(os::JobState{}).exit)
              stop(current(run), LoopRunStatus::timeout);
          });
    }
  });
}

void Runner::note_pid(const LoopRun& run) {
  const int pid = job_of(run).state().value_or(os::JobState{}).pid;
  if (pid == 0) return;
  active_[run.uuid].folder = {};
  StoredRun stored = current(run);
  if (stored.run.pid) return;
  stored.run.pid = stored.run.pgid = pid;
  ledger_.save(stored);
  ledger_.note(run.loop_uuid, run.run_id, run.uuid, LoopRunStarted{run.uuid, run.run_id, pid, pid});
}

void Runner::stop(StoredRun run, LoopRunStatus as) {
  if (run.run.status == LoopRunStatus::pending) return finish(std::move(run), LoopRunStatus::canceled);
  if (run.run.status != LoopRunStatus::running) return;
  run.run.status = LoopRunStatus::stopping;
  run.stopping_as = as;
  ledger_.save(run);
  ledger_.note(run.run.loop_uuid, run.run.run_id, run.run.uuid, LoopRunStopping{run.run.uuid});
  follow(run);
}

void Runner::on_exit(const LoopRun& run, const os::JobState& state) {
  note_pid(run);
  StoredRun stored = current(run);
  if (state.failure)
    std::ignore = os::append_file(ledger_.folder_of(run) / "run.log",
                                  wire::to_json(RunLogLine{now(), "stderr", *state.failure}) + "\n");
  if (state.exit && state.exit->signal != 0) stored.run.signal = state.exit->signal;
  if (state.exit && state.exit->signal == 0) stored.run.exit_code = state.exit->code;
  const auto stopped_as = state.timed_out ? LoopRunStatus::timeout : stored.stopping_as;
  if (!stopped_as)
    return finish(stored, stored.run.exit_code == 0 ? LoopRunStatus::ok : LoopRunStatus::failed);
  active_[run.uuid].call =
      service_.ask(AgentKill{.targets = {"/" + run.path + "/**"}, .force = true},
                   [this, stored, stopped_as](const Result<KillResult>&) { finish(stored, *stopped_as); });
}

void Runner::finish(StoredRun run, LoopRunStatus status) {
  LoopRun& ended = run.run;
  ended.status = status;
  ended.ended_at = now();
  ledger_.save(run);
  ledger_.note(ended.loop_uuid, ended.run_id, ended.uuid,
               LoopRunEnded{ended.uuid, status, ended.run_id, ended.exit_code, ended.signal});
  ledger_.forget_runs_before(now() - service_.config().timings.keep_history.ms);
  if (active_.erase(ended.uuid) > 0) {
    start_pending(ledger_.loop(ended.loop_uuid));
    share_reservation(ended.loop);
  }
  if (ledger_.loop(ended.loop_uuid).status == LoopStatus::ended &&
      ledger_.open_runs(ended.loop_uuid).empty()) {
    ledger_.store().after_commit(
        [file = ledger_.environment_file(ended.loop_uuid)] { os::remove_tree(file); });
  }
  for (auto& [uuids, action] : std::exchange(waiting_, {})) when_ended(std::move(uuids), std::move(action));
}

void Runner::when_ended(Strings run_uuids, Action action) {
  std::erase_if(run_uuids, [this](const std::string& uuid) { return !active_.contains(uuid); });
  if (run_uuids.empty()) return action();
  waiting_.emplace_back(std::move(run_uuids), std::move(action));
}

void Runner::share_reservation(const std::string& name, Action then) {
  const auto loop = ledger_.loop_named(name);
  AgentReserve reservation{name, loop && loop->status != LoopStatus::ended};
  for (const StoredRun& open : ledger_.open_runs_named(name)) {
    if (open.run.status == LoopRunStatus::running) reservation.running.push_back(open.run.run_id);
    if (open.run.status == LoopRunStatus::stopping) reservation.stopping.push_back(open.run.run_id);
  }
  // A loop need not run agents, so it goes on without their service if that stays down.
  service_.call(reservation,
                [then = std::move(then)](const Result<Done>&) {
                  if (then) then();
                },
                {.patient = false});
}

}  // namespace orcr::scheduler
