#include "services/dispatcher/schedule.h"

#include <algorithm>

namespace orcr::dispatch {
namespace {

template <class Test, class Key>
Works pick(const Works& works, Test test, Key order) {
  Works picked;
  for (const Work* work : works) {
    if (std::invoke(test, *work)) picked.push_back(work);
  }
  std::ranges::stable_sort(picked, {}, [&](const Work* work) { return std::invoke(order, *work); });
  return picked;
}

std::set<std::string> areas_of(const Works& works, bool with_wanted) {
  std::set<std::string> areas;
  for (const Work* work : works) {
    if (work->holds_areas() || (with_wanted && work->stage == Stage::areas)) {
      areas.insert(work->task.areas.begin(), work->task.areas.end());
    }
  }
  return areas;
}

}  // namespace

std::set<std::string> busy_areas(const Works& works) { return areas_of(works, true); }

Works grant_areas(const Works& works) {
  std::set<std::string> held = areas_of(works, false);
  Works granted;
  for (const Work* work :
       pick(works, [](const Work& each) { return each.stage == Stage::areas; }, &Work::since)) {
    const Strings& areas = work->task.areas;
    if (std::ranges::any_of(areas, [&](const std::string& area) { return held.contains(area); })) continue;
    held.insert(areas.begin(), areas.end());
    granted.push_back(work);
  }
  return granted;
}

Slots grant_slots(const Works& works, int workers, const std::function<bool(const Work&)>& may_speak) {
  const auto count = [&](auto test) { return static_cast<int>(std::ranges::count_if(works, test)); };
  const auto free = static_cast<size_t>(std::max(0, workers - count(&Work::holds_slot)));
  // Work that has begun goes before work that has not.
  Works waiting = pick(
      works, [&](const Work& work) { return work.stage == Stage::slot && !work.wake_at && may_speak(work); },
      [](const Work& work) {
        return std::pair(work.workspace.path.empty() && work.change.head.empty(), work.since);
      });
  waiting.resize(std::min(waiting.size(), free));
  const int room = std::min(static_cast<int>(free - waiting.size()), (2 * workers) - count(&Work::in_flight));
  return {std::move(waiting), std::max(0, room)};
}

Works choose_evictions(const Works& works, const std::vector<Agent>& live, const Caps& caps) {
  std::set<std::string> ours;
  for (const Work* work : works) {
    if (const auto& hand = work->hand()) ours.insert(hand->uuid);
  }
  std::map<std::string, int> running;
  int total = 0;
  std::vector<const Agent*> queued;
  for (const Agent& agent : live) {
    if (agent.status == AgentStatus::queued) {
      if (ours.contains(agent.uuid)) queued.push_back(&agent);
    } else if (agent.managed && agent.status != AgentStatus::lost) {
      ++running[agent.agent.value_or("")];
      ++total;
    }
  }

  const auto worker_of = [](const Work& work) { return work.worker.value_or(Hand{}); };
  Works idle =
      pick(works, &Work::has_idle_worker, [&](const Work& work) { return worker_of(work).idle_since; });
  Works evicted;
  for (const Agent* agent : queued) {
    const std::string provider = agent->agent.value_or("");
    const bool provider_full = running[provider] >= caps.of(provider);
    if (provider_full || total >= caps.overall) {
      const auto victim = std::ranges::find_if(
          idle, [&](const Work* work) { return !provider_full || worker_of(*work).provider == provider; });
      if (victim == idle.end()) continue;
      --running[worker_of(**victim).provider];
      --total;
      evicted.push_back(*victim);
      idle.erase(victim);
    }
    ++running[provider];
    ++total;
  }
  return evicted;
}

}  // namespace orcr::dispatch
