// agent.ls, and this service's part of server.status.
#include "common/protocol/server.h"
#include "services/agents/desk.h"

namespace orcr::agents {
namespace {

Result<AgentList> list(Desk desk, const AgentLs& request) {
  const auto records = ORCR_TRY(Selector(desk.records, request).listed(request));
  return AgentList{desk.fleet.views(records)};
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
  desk.service.on<AgentLs>([desk](const AgentLs& request) { return list(desk, request); });
  desk.service.on<ServiceReport>([desk](const ServiceReport&) { return report(desk); });
}

}  // namespace orcr::agents
