// loop.run.start, stop and ls.
#include <algorithm>

#include "services/scheduler/methods.h"

namespace orcr::scheduler {
namespace {

Result<OneLoopRun> start_run(Parts parts, const LoopRunStart& request) {
  const LoopInfo loop = ORCR_TRY(parts.ledger.loop_named(request.name));
  if (loop.status == LoopStatus::ended)
    return not_found("the loop " + loop.name + " has ended; create it again");
  constexpr int kMaxOpenRuns = 1000;
  const auto open = std::ssize(parts.ledger.open_runs(loop.uuid));
  if (open >= kMaxOpenRuns) {
    return server_error(
        "queue_full",
        fmt::format("{} has {} runs that have not ended, which is the limit; wait, or: orcr loop run stop {}",
                    loop.name, kMaxOpenRuns, loop.name));
  }
  return OneLoopRun{parts.runner.add(loop, LoopRunKind::manual, now(), open < loop.max_concurrency)};
}

Status stop_runs(Parts parts, const LoopRunStop& request, const Reply<RunsStopped>& reply) {
  const LoopInfo loop = ORCR_TRY(parts.ledger.loop_named(request.name));
  std::vector<StoredRun> runs = parts.ledger.open_runs(loop.uuid);
  if (request.run) runs.assign(1, ORCR_TRY(parts.ledger.run(loop, *request.run)));

  RunsStopped result;
  Strings uuids;
  for (const StoredRun& each : runs) {
    if (each.has_ended()) {
      result.skipped.push_back({.run_id = each.run.run_id, .status = each.run.status});
    } else {
      uuids.push_back(each.run.uuid);
      parts.runner.stop(each, LoopRunStatus::stopped);
    }
  }
  parts.runner.when_ended(uuids, [=]() mutable {
    for (const std::string& uuid : uuids) {
      if (const auto ended = parts.ledger.run(loop, uuid)) result.stopped.push_back(ended->run);
    }
    reply(result);
  });
  return {};
}

Status list_runs(Parts parts, const LoopRunLs& request, const Reply<LoopRunList>& reply) {
  const LoopInfo loop = ORCR_TRY(parts.ledger.loop_named(request.name));
  LoopRunList list;
  for (StoredRun& each :
       request.all || request.status ? parts.ledger.runs(loop.uuid) : parts.ledger.open_runs(loop.uuid)) {
    if (request.status.value_or(each.run.status) == each.run.status) list.runs.push_back(std::move(each.run));
  }
  parts.service.call(AgentLs{.pattern = "/" + loop.name + "/**"},
                     [list, reply](const Result<AgentList>& beneath) mutable {
                       if (!beneath) return reply(beneath.error());
                       std::map<std::string_view, int> counts;
                       for (const Agent& agent : beneath->agents) ++counts[split(agent.path, '/').at(1)];
                       for (LoopRun& run : list.runs) run.agents = counts[run.run_id];
                       reply(list);
                     },
                     {.patient = false});
  return {};
}

}  // namespace

void offer_runs(Parts parts) {
  parts.service.on_later<LoopRunStart>([parts](const LoopRunStart& request, const Reply<OneLoopRun>& reply) {
    unless_read_only(parts.service, request.caller_id, [=](const Status& allowed) {
      if (reply.is_open()) reply(allowed ? start_run(parts, request) : allowed.error());
    });
  });
  parts.service.on_later<LoopRunStop>(
      [parts](const auto& request, const auto& reply) { return stop_runs(parts, request, reply); });
  parts.service.on_later<LoopRunLs>(
      [parts](const auto& request, const auto& reply) { return list_runs(parts, request, reply); });
}

}  // namespace orcr::scheduler
