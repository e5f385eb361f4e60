#include "services/reaper/reaper.h"

#include <set>

#include "common/protocol/agent_events.h"
#include "services/reaper/fate.h"

namespace orcr::reaper {
namespace {

// Keeps a refusal from becoming a busy loop.
constexpr Duration kAfterRetiring = millis(50);
constexpr Duration kAfterFailure = seconds(5);

}  // namespace

void Reaper::on_events(const std::vector<JournalEntry>& events) {
  if (events.empty()) {
    look(std::nullopt);
    return forget_old_agents();
  }
  std::set<std::string> changed;
  for (const JournalEntry& event : events) changed.insert(event.ref);
  look(Strings(changed.begin(), changed.end()));
}

void Reaper::look(const std::optional<Strings>& uuids) {
  service_.call(AgentVitals{uuids}, [this, uuids](const Result<VitalsList>& list) {
    if (!list) return service_.loop().after(kAfterFailure, [this, uuids] { look(uuids); }).detach();
    for (const std::string& uuid : uuids.value_or(Strings())) timers_.erase(uuid);
    for (const Vitals& agent : list->agents) schedule(agent);
  });
}

void Reaper::schedule(const Vitals& agent) {
  const auto fate = fate_of(agent, service_.config().timings);
  if (!fate) return;
  timers_[agent.uuid] = service_.loop().after(
      millis(fate->due - awake_ms()), [this, request = AgentRetire{fate->action, agent}] {
        service_.call(request, [this, uuid = request.seen.uuid](const Result<Done>&) {
          service_.loop().after(kAfterRetiring, [this, uuid] { look(Strings{uuid}); }).detach();
        });
      });
}

// An agent that ends from now on is due no sooner than the whole period hence.
void Reaper::forget_old_agents() {
  const Duration kept = service_.config().timings.keep_history;
  next_forgetting_ =
      service_.ask(AgentForget{now() - kept.ms}, [this, kept](const Result<Forgotten>& forgotten) {
        const Timestamp due =
            forgotten ? forgotten->oldest_left.value_or(now()) + kept.ms + 1 : now() + hours(1).ms;
        next_forgetting_ = service_.loop().at(due, [this] { forget_old_agents(); });
      });
}

}  // namespace orcr::reaper
