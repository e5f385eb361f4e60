// Living within what providers allow: their pauses and their caps.
#include <algorithm>

#include "services/dispatcher/dispatcher.h"

namespace orcr::dispatch {

void Dispatcher::pause_provider(const ProviderPause& pause) {
  const auto [known, is_new] = roster_.pauses.try_emplace(pause.provider, pause);
  if (!is_new && known->second.until && (!pause.until || pause.until > known->second.until))
    known->second = pause;
  watch_pauses();
}

void Dispatcher::resume_providers() {
  roster_.pauses.clear();
  watch_pauses();
}

void Dispatcher::watch_pauses() {
  std::erase_if(roster_.pauses,
                [](const auto& entry) { return entry.second.until && *entry.second.until <= now(); });
  roster_.save_pauses();
  std::optional<Timestamp> next;
  for (const auto& [provider, pause] : roster_.pauses) {
    if (pause.until) next = std::min(next.value_or(*pause.until), *pause.until);
  }
  unpausing_ = next ? service_.loop().at(*next, [this] { watch_pauses(); }) : Watch();
  schedule();
}

// While an agent is queued behind a cap, idle workers give way to it.
void Dispatcher::make_room() {
  const Works works = roster_.all_works();
  const auto is_queued = [](const Work* work) { return work->hand() && work->hand()->queued; };
  if (making_room_ || std::ranges::none_of(works, is_queued) ||
      std::ranges::none_of(works, &Work::has_idle_worker))
    return;
  making_room_ = service_.ask(AgentLs{.managed = true}, [this](const Result<AgentList>& list) {
    const std::vector<Agent> live = list.value_or(AgentList{}).agents;
    for (const Agent& agent : live) {
      Work* work = agent.status == AgentStatus::queued ? nullptr : roster_.employer_of(agent.uuid);
      if (work != nullptr && work->hand() && work->hand()->uuid == agent.uuid) work->hand()->queued = false;
    }
    const Config& config = service_.config();
    const Caps caps{config.max_agents(),
                    [&](const std::string& provider) { return config.max_agents_of(provider); }};
    AgentKill kill;
    for (const Work* work : choose_evictions(roster_.all_works(), live, caps)) {
      kill.targets.push_back(work->worker.value_or(Hand{}).uuid);
      feed(work->key(), input::Evicted{});
    }
    const auto again = [this](const Result<KillResult>& /*killed*/) {
      schedule();
      making_room_ = {};
    };
    making_room_ = kill.targets.empty() ? Watch() : service_.ask(kill, again);
  });
}

}  // namespace orcr::dispatch
