// Keeps one timer for each agent that has a fate, and one for the history.
#pragma once

#include "common/protocol/retirement.h"
#include "common/service/service.h"

namespace orcr::reaper {

class Reaper {
 public:
  explicit Reaper(Service& service) : service_(service) {}

  // With no events, it looks at every agent.
  void on_events(const std::vector<JournalEntry>& events);

 private:
  void look(const std::optional<Strings>& uuids);
  void schedule(const Vitals& agent);
  void forget_old_agents();

  Service& service_;
  std::unordered_map<std::string, Watch> timers_;
  Watch next_forgetting_;
};

}  // namespace orcr::reaper
