// Keeps the World up to date. An event is a reason to read the state again, and the more that costs, the
// longer the next events are left to gather.
#pragma once

#include "tools/top/link.h"
#include "tools/top/world.h"

namespace orcr::top {

class Feed {
 public:
  Feed(Link& link, World& world, AgentLs agents);

  // Asks for what is due, and gives the awake time at which more will be.
  int64_t tend(const Subject& subject);

  // Whether the rows must be made again. Asking resets it.
  bool has_news() { return std::exchange(news_, false); }

 private:
  struct Stale {
    bool agents = true;
    bool loops = true;
    bool swarm = true;
  };

  // What rows point into. It enters the World all at once, so that they are made once.
  struct Arrived {
    std::optional<std::vector<Agent>> agents;
    std::optional<std::vector<LoopInfo>> loops;
    std::optional<SwarmReport> swarm;
  };

  void listen();
  Stale take(const JournalPage& page);
  void reload(Stale stale);
  void reload_swarm(const Project& project);
  template <Request R, class Keep>
  void load(const R& request, Keep keep);
  void publish();
  void fetch(const Subject& subject);

  Link& link_;
  World& world_;
  AgentLs agents_;
  std::optional<int64_t> cursor_;
  std::optional<int64_t> listen_at_ = 0;
  Arrived arrived_;
  int loading_ = 0;
  int64_t loading_since_ = 0;
  bool news_ = false;

  Subject fetched_;
  std::optional<int64_t> fetch_at_;
  bool fetching_ = false;
};

}  // namespace orcr::top
