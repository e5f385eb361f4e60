// agent.ls, and this service's part of server.status.
#include <algorithm>

#include "common/bus/frame.h"
#include "common/protocol/agent_path.h"
#include "common/protocol/server.h"
#include "services/agents/desk.h"

namespace orcr::agents {
namespace {

// Its AgentList is packed where it is made, which for a long history is not on the loop.
struct PackedAgentLs : AgentLs {
  using Response = wire::Raw;
};

// All that a list needs of a Record.
struct AgentOnRecord {
  Agent agent;
  ORCR_FIELDS(AgentOnRecord, agent);
};

struct PackedAgents {
  std::vector<wire::Raw> agents;
  ORCR_FIELDS(PackedAgents, agents);
};

bool is_wanted(const AgentLs& request, const Agent& agent) {
  return (!request.agent || agent.agent == request.agent) &&
         request.status.value_or(agent.status) == agent.status &&
         !(agent.managed ? request.unmanaged : request.managed);
}

// One of `living` may have ended since, and is listed as it was.
Result<wire::Raw> with_ended(const std::vector<Agent>& living, const Path& store_file,
                             const std::string& pattern, const AgentLs& request) try {
  std::map<std::tuple<std::string, Timestamp, std::string>, wire::Raw> sorted;
  size_t bytes = 0;
  const auto add = [&](const Agent& agent) {
    bytes += sorted.try_emplace({agent.path, agent.created_at, agent.uuid}, wire::pack(agent))
                 .first->second.bytes.size();
  };
  std::ranges::for_each(living, add);
  db::Database db(store_file, db::Database::Access::read_only);
  db.script("BEGIN");
  for (const db::Row& row : db.query(
           "SELECT path, record FROM agents WHERE path >= ?1 AND path < ?1 || '~' AND +ended_at IS NOT NULL",
           {pattern.substr(0, pattern.find('*'))})) {
    if (!agent_path::matches(pattern, row.text(0))) continue;
    Agent agent = row.get<AgentOnRecord>(1).agent;
    if (!is_wanted(request, agent)) continue;
    agent.short_id = short_id_in(db, agent.uuid);
    add(agent);
    if (bytes > bus::kMaxReplyBytes) return bus::too_large(bytes, bus::kMaxReplyBytes);
  }
  PackedAgents list;
  for (auto& [place, agent] : sorted) list.agents.push_back(std::move(agent));
  return wire::pack(list);
} catch (const db::Failure& failure) {
  return server_error("store_failed", std::string(failure.what()) + "; see orcr-recovery(7)");
}

Status list(Desk desk, const AgentLs& request, const Reply<wire::Raw>& reply) {
  if (request.managed && request.unmanaged)
    return invalid_request("conflicting_flags", "give --managed or --unmanaged, not both");
  auto [records, pattern] = ORCR_TRY(Selector(desk.records, request).listed(request.pattern.value_or("/**")));
  if (pattern)
    std::erase_if(records, [&](const RecordPtr& record) { return !is_wanted(request, record->agent); });
  const AgentList living{desk.fleet.views(records)};
  if (!pattern || (!request.all && request.status != AgentStatus::ended)) {
    reply(wire::pack(living));
    return {};
  }
  // Another connection sees only what is committed.
  desk.records.store().after_commit([=, pattern = *pattern, file = desk.service.store_file()] {
    desk.slow_reads.run(reply, [living, file, pattern, request] {
      return with_ended(living.agents, file, pattern, request);
    });
  });
  return {};
}

wire::Object report(Desk desk) {
  AgentCounts counts;
  Drift drift;
  for (const auto& [path, record] : desk.records.holders()) {
    const AgentStatus status = record->agent.status;
    if (!record->agent.managed) {
      ++counts.unmanaged;
      continue;
    }
    ++(status == AgentStatus::queued ? counts.queued : counts.live);
    if (status == AgentStatus::blocked) ++counts.blocked;
    if (status == AgentStatus::lost) ++drift.lost;
  }
  const Config& config = desk.service.config();
  std::map<std::string, std::map<std::string, bool>> integrations;  // The herdr bridge gives the other field.
  for (const std::string_view name : kBuiltInProviders) integrations[std::string(name)]["orcr"] = true;
  for (const auto& [name, provider] : config.providers) integrations[name]["orcr"] = true;
  return {{"counts", wire::pack(counts)},
          {"drift", wire::pack(drift)},
          {"integrations", wire::pack(integrations)},
          {"terminal", wire::pack(chosen_terminal(config))}};
}

}  // namespace

void offer_listing(Desk desk) {
  offer_later<PackedAgentLs>(desk, list);
  desk.service.on<ServiceReport>([desk](const ServiceReport&) { return report(desk); });
}

}  // namespace orcr::agents
