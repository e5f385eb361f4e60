// All unfinished agents: the queue and its caps, and telling others when one has changed.
#pragma once

#include <set>

#include "services/agents/live_agent.h"

namespace orcr::agents {

class Fleet {
 public:
  static constexpr size_t kMaxQueued = 100'000;

  Fleet(Service& service, Records& records);

  // A new agent, already on record. It starts at once if the caps allow.
  void enqueue(const RecordPtr& record);
  // An unmanaged agent, already on record.
  void adopt(const RecordPtr& record) { add(record).resume(); }
  LiveAgent* find(const std::string& uuid);

  // Called once the fleet has come to rest, if that agent has changed since the last time.
  Watch on_change(const std::string& uuid, Action action);
  // Calls `done` once, as soon as `condition` holds. It is tried now, and after each change of these agents.
  Watch until(const std::vector<RecordPtr>& agents, std::function<bool()> condition, Action done);

  // As callers see them.
  [[nodiscard]] std::vector<Agent> views(const std::vector<RecordPtr>& records) const;
  [[nodiscard]] std::optional<std::string> cap_holding(const std::string& provider) const;
  [[nodiscard]] size_t queued() const { return places_.size(); }

 private:
  LiveAgent& add(const RecordPtr& record);
  void note_change(const RecordPtr& record);
  void promote();
  void announce_changes();

  Service& service_;
  Records& records_;
  std::unordered_map<std::string, std::unique_ptr<LiveAgent>> live_;
  std::map<std::string, std::map<int64_t, LiveAgent*>> queues_;  // By provider, then place.
  std::unordered_map<std::string, int64_t> places_;
  std::map<std::string, std::set<std::string>> slots_;  // By provider.
  int64_t next_number_ = 0;
  std::set<RecordPtr> changed_;
  std::unordered_map<std::string, std::map<int64_t, Action>> observers_;
  Watch at_rest_;
};

}  // namespace orcr::agents
