// loop.create, pause, resume, rm and ls.
#include <algorithm>

#include "common/base/random.h"
#include "common/os/login_service.h"
#include "common/protocol/agent_path.h"
#include "common/protocol/server.h"
#include "services/scheduler/cron.h"
#include "services/scheduler/methods.h"

namespace orcr::scheduler {
namespace {

constexpr int64_t kMaxLoops = 10'000;
constexpr size_t kMaxCommandBytes = size_t{1} << 20;

LoopInfo as_shown(Ledger& ledger, LoopInfo loop) {
  if (loop.status == LoopStatus::paused && loop.cadence_kind == CadenceKind::cron) loop.next_fire_at.reset();
  if (loop.next_fire_at) loop.next_fire_text = local_text(*loop.next_fire_at, loop.tz);
  for (const StoredRun& open : ledger.open_runs(loop.uuid)) {
    if (open.run.status != LoopRunStatus::pending) loop.runs.push_back(open.run);
  }
  return loop;
}

Status set_cadence(LoopInfo& loop, const LoopCreate& request) {
  if (request.cron && request.once_at)
    return invalid_request("cadence_conflict", "give a cron schedule or --once-at, not both");
  if (!request.cron && !request.once_at)
    return invalid_request("cadence_required", "a loop needs a cron schedule, or --once-at");
  loop.tz = request.tz.value_or(os::local_zone());
  ORCR_CHECK(check_zone(loop.tz));
  if (request.once_at) {
    const Timestamp time = ORCR_TRY(parse_once(*request.once_at, loop.tz, now()));
    loop.cadence_kind = CadenceKind::once;
    loop.cadence = to_rfc3339(time);
    loop.cadence_text = "once";
    loop.next_fire_at = time;
    return {};
  }
  loop.cadence = trim(request.cron.value_or(""));
  loop.cadence_text = in_words(ORCR_TRY(parse_cron(loop.cadence)));
  schedule_next(loop);
  if (!loop.next_fire_at)
    return invalid_request(
        "invalid_cron", "no such time ever comes: " + loop.cadence_text + "; correct the day or the month");
  return {};
}

Result<LoopInfo> checked_loop(const LoopCreate& request) {
  LoopInfo loop{.uuid = new_uuid(),
                .max_concurrency = request.max_concurrency,
                .created_at = now(),
                .argv = request.command,
                .cwd = request.cwd.value_or(os::variable("HOME").value_or("/")),
                .timeout = request.timeout};
  loop.name = ORCR_TRY(agent_path::for_creation("", request.name, std::nullopt));
  loop.cancel = "orcr loop rm " + loop.name;
  ORCR_CHECK(set_cadence(loop, request));
  const auto overlap = enum_named<Overlap>(request.overlap);
  if (!overlap) return invalid_request("invalid_overlap", "overlap must be queue or skip");
  loop.overlap = *overlap;
  if (loop.argv.empty())
    return invalid_request("command_required", "a loop needs a command; give it after --");
  if (wire::pack(loop.argv).bytes.size() + wire::pack(request.env).bytes.size() > kMaxCommandBytes)
    return invalid_request("too_large",
                           "a loop's command and variables take at most 1 MiB; put them in a script");
  if (loop.max_concurrency < 1)
    return invalid_request("invalid_max_concurrency", "max concurrency must be at least 1");
  if (loop.timeout && loop.timeout < seconds(1))
    return invalid_request("timeout_too_small", "a loop's timeout is at least 1s");
  if (std::error_code error; !loop.cwd.starts_with('/') || !std::filesystem::is_directory(loop.cwd, error)) {
    return invalid_request("bad_cwd", loop.cwd + " is not the full path of a folder; give another");
  }
  return loop;
}

Result<OneLoop> create(Parts parts, const LoopCreate& request) {
  const LoopInfo loop = ORCR_TRY(checked_loop(request));
  if (const auto holder = parts.ledger.loop_named(loop.name); holder && holder->status != LoopStatus::ended) {
    return state_conflict("loop_name_in_use", "there is a loop " + loop.name +
                                                  " already; choose another name, or: " + holder->cancel)
        .with("current_status", holder->status)
        .with("occupant", std::map<std::string, std::string>{{"uuid", holder->uuid}, {"name", holder->name}});
  }
  if (parts.ledger.count_loops() >= kMaxLoops) {
    return server_error("queue_full",
                        fmt::format("there are {} loops, which is the limit; remove some", kMaxLoops));
  }
  const Path environment = parts.ledger.environment_file(loop.uuid);
  ORCR_CHECK(os::make_directories(environment.parent_path()));
  ORCR_CHECK(os::write_file(environment, wire::pack(request.env).bytes, os::Sync::yes));
  parts.ledger.save(loop);
  parts.ledger.note(loop.uuid, "", loop.uuid, LoopCreated{loop.uuid, loop.name, loop.cadence});
  parts.runner.share_reservation(loop.name);
  parts.clock.rewind();
  return OneLoop{as_shown(parts.ledger, loop)};
}

// Calls `each` with every named loop that has not ended, and returns the names of the rest.
std::vector<LoopReason> for_each_named(Parts parts, const Strings& names,
                                       const std::function<void(LoopInfo)>& each) {
  std::vector<LoopReason> skipped;
  for (const std::string& name : names) {
    auto loop = parts.ledger.loop_named(name);
    if (loop && loop->status != LoopStatus::ended) {
      each(std::move(*loop));
    } else {
      skipped.push_back({name, "not_found"});
    }
  }
  parts.clock.rewind();
  return skipped;
}

template <class Change>
LoopsUpdated set_status(Parts parts, const Strings& names, LoopStatus status) {
  LoopsUpdated result;
  result.skipped = for_each_named(parts, names, [&](LoopInfo loop) {
    result.updated.push_back({loop.name, status});
    if (std::exchange(loop.status, status) == status) return;
    schedule_next(loop);
    parts.ledger.save(loop);
    parts.ledger.note(loop.uuid, "", loop.uuid, Change{{loop.uuid, status}});
    parts.runner.start_pending(loop);
  });
  return result;
}

void remove(Parts parts, const LoopRm& request, const Reply<LoopsRemoved>& reply) {
  LoopsRemoved result;
  Strings stopping;
  result.skipped = for_each_named(parts, request.names, [&](LoopInfo loop) {
    const bool from_inside = request.caller_path.value_or("").starts_with(loop.name + "/");
    loop.status = LoopStatus::ended;
    loop.ended_reason = from_inside ? LoopEnding::removed_by_run : LoopEnding::removed;
    loop.next_fire_at.reset();
    parts.ledger.save(loop);
    parts.ledger.note(loop.uuid, "", loop.uuid, LoopRemoved{{loop.uuid, loop.status, loop.ended_reason}});
    for (const StoredRun& open : parts.ledger.open_runs(loop.uuid)) {
      if (request.kill_active) stopping.push_back(open.run.uuid);
      if (request.kill_active || open.run.status == LoopRunStatus::pending)
        parts.runner.stop(open, LoopRunStatus::stopped);
    }
    // No run will start again, and one that has started has its own copy.
    parts.ledger.store().after_commit(
        [file = parts.ledger.environment_file(loop.uuid)] { os::remove_tree(file); });
    parts.runner.share_reservation(loop.name);
    result.removed.push_back({loop.name, std::string(name_of(loop.ended_reason.value()))});
  });
  parts.runner.when_ended(stopping, [reply, result] { reply(result); });
}

LoopList list(Ledger& ledger, const LoopLs& request) {
  LoopList result;
  for (LoopInfo& loop : ledger.loops(request.all || request.status)) {
    const bool is_named =
        request.names.empty() || std::ranges::find(request.names, loop.name) != request.names.end();
    if (is_named && request.status.value_or(loop.status) == loop.status)
      result.loops.push_back(as_shown(ledger, std::move(loop)));
  }
  return result;
}

wire::Object report(Ledger& ledger) {
  std::vector<LoopSummary> loops;
  for (const LoopInfo& loop : list(ledger, {}).loops)
    loops.push_back({loop.name, std::string(name_of(loop.status)), loop.next_fire_at});
  return {{"loops", wire::pack(loops)}, {"loops_firing", wire::pack(os::exists(os::unit_file()))}};
}

}  // namespace

void unless_read_only(Service& service, const std::optional<std::string>& caller_id,
                      const std::function<void(const Status&)>& then) {
  if (!caller_id) return then({});
  service.call(AgentLs{.pattern = caller_id}, [then](const Result<AgentList>& callers) {
    const bool is_read_only =
        callers && !callers->agents.empty() && callers->agents.front().permissions == Permissions::read_only;
    then(is_read_only ? Status(invalid_request(
                            "permissions_exceeded",
                            "a read-only agent cannot create or start loops; ask whoever started it"))
                      : Status());
  });
}

void offer_loops(Parts parts) {
  Service& service = parts.service;
  service.on_later<LoopCreate>([parts](const LoopCreate& request, const Reply<OneLoop>& reply) {
    unless_read_only(parts.service, request.caller_id, [=](const Status& allowed) {
      if (reply.is_open()) reply(allowed ? create(parts, request) : allowed.error());
    });
  });
  service.on<LoopPause>([parts](const LoopPause& request) {
    return set_status<LoopPaused>(parts, request.names, LoopStatus::paused);
  });
  service.on<LoopResume>([parts](const LoopResume& request) {
    return set_status<LoopResumed>(parts, request.names, LoopStatus::active);
  });
  service.on_later<LoopRm>(
      [parts](const auto& request, const auto& reply) { remove(parts, request, reply); });
  service.on<LoopLs>([parts](const LoopLs& request) { return list(parts.ledger, request); });
  service.on<ServiceReport>([parts](const ServiceReport&) { return report(parts.ledger); });
}

}  // namespace orcr::scheduler
