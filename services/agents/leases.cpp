#include "services/agents/leases.h"

#include <algorithm>

#include "common/base/random.h"
#include "common/protocol/agent_events.h"

namespace orcr::agents {
namespace {

Error no_lease_given() {
  return invalid_request("lease_required", "give the lease_id that agent.attach.prepare returned");
}

}  // namespace

Leases::Leases(Desk desk) : desk_(desk) {
  for (const db::Row& row : desk.records.store().db().query("SELECT id, uuid FROM leases"))
    renew(row.get<std::string>(0), row.get<std::string>(1));

  offer_later<AttachPrepare>(
      desk, [this](Desk, const auto& request, const auto& reply) { return prepare(request, reply); });
  desk.service.on<AttachHeartbeat>([this](const AttachHeartbeat& request) -> Result<LeaseRenewed> {
    if (request.lease_id.empty()) return no_lease_given();
    const auto lease = leases_.find(request.lease_id);
    if (lease != leases_.end()) renew(lease->first, lease->second.uuid);
    return LeaseRenewed{lease != leases_.end()};
  });
  desk.service.on<AttachRelease>([this](const AttachRelease& request) -> Result<LeaseReleased> {
    if (request.lease_id.empty()) return no_lease_given();
    return LeaseReleased{release(request.lease_id, std::nullopt)};
  });
}

bool Leases::is_held(const std::string& uuid) const {
  return std::ranges::any_of(leases_, [&](const auto& entry) { return entry.second.uuid == uuid; });
}

Status Leases::prepare(const AttachPrepare& request, const Reply<AttachLease>& reply) {
  const RecordPtr record = ORCR_TRY(Selector(desk_.records, request).one(request.target));
  const Agent& agent = record->agent;
  if (record->is_gone() || record->terminal_id.empty() || agent.status == AgentStatus::starting) {
    return state_conflict("no_pane",
                          fmt::format("{} is {}, so there is nothing to attach to; see: orcr agent wait {}",
                                      agent.path, name_of(agent.status), agent.uuid))
        .with("current_status", agent.status);
  }
  const auto grant = [this, record, reply, takeover = request.takeover](const Result<AttachCommand>& attach) {
    if (!attach) return reply(attach.error());
    const std::string id = new_uuid();
    Store& store = desk_.records.store();
    store.emit(record->uuid(), AttachStarted{record->uuid(), id, takeover ? "takeover" : "observe"});
    store.db().run("INSERT INTO leases VALUES (?, ?)", {id, record->uuid()});
    renew(id, record->uuid());
    reply(AttachLease{record->uuid(), record->agent.path, id, takeover,
                      desk_.service.config().timings.attach_lease_ttl.ms, attach->command});
  };
  desk_.service.call(TerminalAttach{record->terminal_id, request.takeover}, grant,
                     {.service = agent.terminal.value_or(""), .patient = false});
  return {};
}

void Leases::renew(const std::string& id, const std::string& uuid) {
  leases_[id] = {uuid, desk_.service.loop().after(desk_.service.config().timings.attach_lease_ttl,
                                                  [this, id] { release(id, "expired"); })};
}

bool Leases::release(const std::string& id, std::optional<std::string> reason) {
  const auto lease = leases_.extract(id);
  if (!lease) return false;
  Store& store = desk_.records.store();
  store.emit(lease.mapped().uuid, AttachEnded{lease.mapped().uuid, id, std::move(reason)});
  store.db().run("DELETE FROM leases WHERE id = ?", {id});
  return true;
}

}  // namespace orcr::agents
