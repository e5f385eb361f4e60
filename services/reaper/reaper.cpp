#include "services/reaper/reaper.h"

#include "common/protocol/agent_events.h"
#include "services/reaper/fate.h"

namespace orcr::reaper {
namespace {

// Most agents change several times in a moment, and many end within it.
constexpr Duration kGathering = millis(50);
constexpr Duration kAfterFailure = seconds(5);

}  // namespace

void Reaper::on_events(const std::vector<JournalEntry>& events) {
  if (events.empty()) {
    look(std::nullopt);
    forget_old_agents();
  }
  for (const JournalEntry& event : events) look_soon(event.ref);
}

void Reaper::look_soon(const std::string& uuid) {
  if (changed_.empty()) {
    next_look_ = service_.loop().after(kGathering, [this] {
      look(Strings(changed_.begin(), changed_.end()));
      changed_.clear();
    });
  }
  changed_.insert(uuid);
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
        service_.call(request, [this, uuid = request.seen.uuid](const Result<Done>&) { look_soon(uuid); });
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
