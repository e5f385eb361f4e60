#include "services/agents/fleet.h"

#include <algorithm>

namespace orcr::agents {

Fleet::Fleet(Service& service, Records& records) : service_(service), records_(records) {
  for (const RecordPtr& record : records.unfinished_by_age()) add(record).resume();
  at_rest_ = service.loop().before_sleep([this] { announce_changes(); });
}

LiveAgent& Fleet::add(const RecordPtr& record) {
  auto& agent = live_[record->uuid()] =
      std::make_unique<LiveAgent>(service_, records_, record, [this, record] { note_change(record); });
  if (record->agent.status == AgentStatus::queued)
    queues_[record->agent.agent.value_or("")][places_[record->uuid()] = ++next_number_] = agent.get();
  note_change(record);
  return *agent;
}

void Fleet::enqueue(const RecordPtr& record) {
  add(record);
  promote();
}

LiveAgent* Fleet::find(const std::string& uuid) {
  const auto found = live_.find(uuid);
  return found == live_.end() ? nullptr : found->second.get();
}

void Fleet::note_change(const RecordPtr& record) {
  if (changed_.empty()) service_.loop().soon([] {});  // This may come after the last call before sleep.
  changed_.insert(record);
  if (record->agent.status == AgentStatus::queued || !record->agent.managed) return;
  const std::string provider = record->agent.agent.value_or("");
  if (const auto place = places_.extract(record->uuid())) queues_[provider].erase(place.mapped());
  if (record->is_gone()) {
    slots_[provider].erase(record->uuid());
  } else {
    slots_[provider].insert(record->uuid());
  }
}

std::optional<std::string> Fleet::cap_holding(const std::string& provider) const {
  const Config& config = service_.config();
  size_t all = 0;
  for (const auto& [name, taken] : slots_) all += taken.size();
  if (std::cmp_greater_equal(all, config.max_agents()))
    return fmt::format("one of the {} slots of concurrency.max", config.max_agents());
  const auto own = slots_.find(provider);
  if (own == slots_.end() || std::cmp_less(own->second.size(), config.max_agents_of(provider)))
    return std::nullopt;
  return fmt::format("one of the {} slots of concurrency.{}", config.max_agents_of(provider), provider);
}

void Fleet::promote() {
  while (true) {
    std::optional<std::pair<int64_t, LiveAgent*>> first;
    for (const auto& [provider, queue] : queues_) {
      if (!queue.empty() && (!first || queue.begin()->first < first->first) && !cap_holding(provider))
        first = *queue.begin();
    }
    if (!first) return;
    first->second->start();
  }
}

void Fleet::announce_changes() {
  while (!changed_.empty()) {
    promote();
    for (const RecordPtr& record : std::exchange(changed_, {})) {
      if (record->has_ended() && !record->may_have_process) {
        // Not yet: what waits for the commit still refers to it.
        service_.loop().soon([this, record] { live_.erase(record->uuid()); });
      }
      const auto watching = observers_.find(record->uuid());
      if (watching == observers_.end()) continue;
      for (const auto& [number, action] : std::map(watching->second)) action();
    }
  }
}

Watch Fleet::on_change(const std::string& uuid, Action action) {
  const int64_t number = ++next_number_;
  observers_[uuid][number] = std::move(action);
  return Watch([this, uuid, number] {
    auto& watching = observers_[uuid];
    watching.erase(number);
    if (watching.empty()) observers_.erase(uuid);
  });
}

Watch Fleet::until(const std::vector<RecordPtr>& agents, std::function<bool()> condition, Action done) {
  if (condition()) {
    done();
    return {};
  }
  struct Waiter {
    std::function<bool()> condition;
    Action done;
    std::vector<Watch> watches;
  };
  const auto waiter = std::make_shared<Waiter>(Waiter{std::move(condition), std::move(done), {}});
  for (const RecordPtr& record : agents) {
    waiter->watches.push_back(on_change(record->uuid(), [waiter] {
      if (waiter->watches.empty() || !waiter->condition()) return;
      waiter->watches.clear();
      std::exchange(waiter->done, {})();
    }));
  }
  return Watch([waiter] { waiter->watches.clear(); });
}

std::vector<Agent> Fleet::views(const std::vector<RecordPtr>& records) const {
  std::vector<int64_t> places;
  std::vector<Agent> agents;
  for (const RecordPtr& record : records) {
    Agent& agent = agents.emplace_back(record->agent);
    agent.short_id = records_.short_id(agent.uuid);
    if (agent.status == AgentStatus::working) agent.quiet_ms = awake_ms() - record->last_activity;
    if (agent.status != AgentStatus::queued) continue;
    if (places.empty()) {
      for (const auto& [uuid, place] : places_) places.push_back(place);
      std::ranges::sort(places);
    }
    agent.queue_position =
        static_cast<int>(std::ranges::upper_bound(places, places_.at(agent.uuid)) - places.begin());
    agent.queued_for = cap_holding(agent.agent.value_or(""));
  }
  return agents;
}

}  // namespace orcr::agents
