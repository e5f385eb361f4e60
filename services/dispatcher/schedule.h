// Who goes next, as pure functions of the works under way.
#pragma once

#include <functional>
#include <set>

#include "services/dispatcher/work.h"

namespace orcr::dispatch {

using Works = std::vector<const Work*>;

// Of one project's works: the areas that they hold or wait for.
std::set<std::string> busy_areas(const Works& works);
// Of one project's works: those that wait for areas and can have them now.
Works grant_areas(const Works& works);

struct Slots {
  Works granted;
  int room = 0;  // For new tasks.
};
// Of one run's works. `may_speak` says whether a work's provider is not paused.
Slots grant_slots(const Works& works, int workers, const std::function<bool(const Work&)>& may_speak);

struct Caps {
  int overall = 0;
  std::function<int(const std::string& provider)> of;
};
// Of all works: those whose idle workers must go, so that their queued agents can start.
Works choose_evictions(const Works& works, const std::vector<Agent>& live, const Caps& caps);

}  // namespace orcr::dispatch
