#include "services/agents/unmanaged.h"

#include <algorithm>

#include "common/base/random.h"
#include "common/protocol/agent_events.h"

namespace orcr::agents {
namespace {

constexpr const char* kLookoutBridge = "herdr";
constexpr size_t kSuffixLength = 6;

// It leaves room for a suffix within a segment's 64 characters.
std::string as_segment(std::string_view name) {
  std::string segment = lowercase(name.substr(0, 64 - kSuffixLength - 1));
  std::ranges::replace_if(segment, [](unsigned char each) { return std::isalnum(each) == 0; }, '_');
  return segment;
}

void adopt_stranger(Desk desk, const Stranger& seen) {
  const auto record = std::make_shared<Record>(Record{.adapter = seen.agent,
                                                      .turn = {.ready = true},
                                                      .terminal_id = seen.terminal_id,
                                                      .status_since = awake_ms(),
                                                      .may_have_process = true,
                                                      .stranger = seen});
  Agent& agent = record->agent;
  agent = {.uuid = new_uuid(),
           .path = "unmanaged/" + as_segment(seen.session) + "/" + as_segment(seen.pane_id),
           .status = AgentStatus::unknown,
           .managed = false,
           .agent = seen.agent,
           .cwd = seen.cwd,
           .pane_id = seen.pane_id,
           .created_at = now(),
           .last_status_change_at = now(),
           .gc = Gc::never,
           .terminal = kLookoutBridge,
           .herdr_session = seen.session};
  if (desk.records.holders().contains(agent.path))
    agent.path += "_" + std::string(tail_of(agent.uuid, kSuffixLength));
  agent.data_dir = desk.service.home().data() / agent.path / agent.uuid;
  if (const Status made = os::make_directories(record->folder()); !made)
    return log::if_failed(made, "listing " + agent.path);
  desk.records.store().write([&] {
    desk.records.add(record, "");
    desk.records.store().emit(agent.uuid,
                              AgentCreated{agent.uuid, agent.path, agent.status, seen.agent, false});
  });
  desk.fleet.adopt(record);
}

void match_records(Desk desk, std::vector<Stranger> listed) {
  std::vector<RecordPtr> held;
  const auto& holders = desk.records.holders();
  for (auto holder = holders.lower_bound("unmanaged/"); holder != holders.end() && holder->second->stranger;
       ++holder)
    held.push_back(holder->second);
  for (const RecordPtr& record : held) {
    LiveAgent& agent = *desk.fleet.find(record->uuid());
    const auto seen = std::ranges::find(listed, record->terminal_id, &Stranger::terminal_id);
    if (seen == listed.end()) {
      agent.end(std::nullopt, "it has left its pane");
    } else {
      agent.mirror(*seen);
      listed.erase(seen);
    }
  }
  // The list may be older than a kill.
  for (const Stranger& seen : listed) {
    if (adapter_named(seen.agent) != nullptr && os::is_alive(seen.process)) adopt_stranger(desk, seen);
  }
}

}  // namespace

void follow_unmanaged(Desk desk, std::optional<std::vector<Stranger>> known) {
  const auto changed = [desk](const Result<StrangerList>& list) {
    if (!list) return desk.service.loop().after(seconds(10), [desk] { follow_unmanaged(desk); }).detach();
    match_records(desk, list->agents);
    follow_unmanaged(desk, list->agents);
  };
  desk.service.call(TerminalStrangers{std::move(known)}, changed, {.service = kLookoutBridge});
}

}  // namespace orcr::agents
