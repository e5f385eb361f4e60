// agent.kill, and the reaper's agent.vitals and agent.retire.
#include <algorithm>

#include "common/protocol/retirement.h"
#include "services/agents/leases.h"

namespace orcr::agents {
namespace {

Status kill(Desk desk, const AgentKill& request, const Reply<KillResult>& reply) {
  const auto records = ORCR_TRY(Selector(desk.records, request, first_try_of(reply)).many(request.targets));
  // On a second try, those that the first one ended count as killed.
  const auto was_live = [&](const RecordPtr& record) {
    return record->agent.ended_at.value_or(INT64_MAX) >= first_try_of(reply).value_or(INT64_MAX);
  };
  KillResult result;
  if (request.preview) {
    result = {.preview = true, .targets = std::vector<KillTarget>()};
    for (const RecordPtr& record : records) {
      if (!record->has_ended())
        result.targets->push_back(
            {record->uuid(), record->agent.path, record->agent.status, record->agent.managed});
    }
    reply(result);
    return {};
  }

  const bool any_live = std::ranges::any_of(records, was_live);
  for (const RecordPtr& record : records) {
    const Agent& agent = record->agent;
    if (!any_live) result.skipped.push_back({agent.uuid, agent.path, "ended"});
    if (!was_live(record)) continue;
    if (!agent.managed && !request.force) {
      result.skipped.push_back({agent.uuid, agent.path, "force_required"});
      continue;
    }
    result.killed.push_back({agent.uuid, agent.path});
    const bool had_started = agent.status != AgentStatus::queued && agent.status != AgentStatus::starting;
    if (!record->has_ended())
      desk.fleet.find(agent.uuid)->end(had_started ? ExitReason::killed : ExitReason::canceled);
  }
  result.all_killed = result.skipped.empty();
  const auto all_gone = [records] {
    return std::ranges::none_of(
        records, [](const RecordPtr& record) { return record->has_ended() && record->may_have_process; });
  };
  hold(reply, desk.fleet.until(records, all_gone, [reply, result] { reply(result); }));
  return {};
}

Vitals vitals_of(Desk desk, const Leases& leases, const Record& record) {
  const Agent& agent = record.agent;
  return {agent.uuid,
          agent.status,
          agent.gc,
          agent.input_seq,
          record.status_since,
          desk.fleet.find(agent.uuid)->has_pane(),
          record.deadline,
          leases.is_held(agent.uuid)};
}

VitalsList vitals(Desk desk, const Leases& leases, const AgentVitals& request) {
  VitalsList list;
  if (!request.uuids) {
    for (const auto& [path, record] : desk.records.holders())
      list.agents.push_back(vitals_of(desk, leases, *record));
  }
  for (const std::string& uuid : request.uuids.value_or(Strings())) {
    const RecordPtr record = desk.fleet.find(uuid) != nullptr ? desk.records.by_uuid(uuid) : nullptr;
    if (record && !record->has_ended()) list.agents.push_back(vitals_of(desk, leases, *record));
  }
  return list;
}

void retire(Desk desk, const Leases& leases, const AgentRetire& request) {
  LiveAgent* agent = desk.fleet.find(request.seen.uuid);
  if (agent == nullptr) return;
  agent->look();
  const RecordPtr record = desk.records.by_uuid(request.seen.uuid);
  if (request.action == Retirement::time_out) return agent->end(ExitReason::timeout);
  if (wire::pack(vitals_of(desk, leases, *record)) != wire::pack(request.seen)) return;
  switch (request.action) {
    case Retirement::park: return agent->park();
    case Retirement::reap: return agent->end(ExitReason::reaped);
    case Retirement::fail_start:
      return agent->end(ExitReason::failed,
                        "it got no pane within timings.max_starting; see: orcr server status");
    default: return agent->end(ExitReason::lost);
  }
}

}  // namespace

void offer_ending(Desk desk, const Leases& leases) {
  offer_later<AgentKill>(desk, kill);
  desk.service.on<AgentVitals>(
      [desk, &leases](const AgentVitals& request) { return vitals(desk, leases, request); });
  desk.service.on<AgentRetire>([desk, &leases](const AgentRetire& request) {
    retire(desk, leases, request);
    return Done{};
  });
}

}  // namespace orcr::agents
