// What next becomes of an agent if nothing happens to it, and when.
#pragma once

#include "common/config/config.h"
#include "common/protocol/retirement.h"

namespace orcr::reaper {

struct Fate {
  Retirement action;
  int64_t due;  // On the awake clock.
  bool operator==(const Fate&) const = default;
};

inline std::optional<Fate> fate_of(const Vitals& agent, const Timings& timings) {
  using enum AgentStatus;
  const bool collectable = agent.gc == Gc::auto_ && !agent.leased;
  std::optional<Fate> fate;
  if (agent.status == lost) return Fate{Retirement::confirm_lost, agent.status_since};
  if (agent.status == starting && !agent.has_pane)
    fate = {Retirement::fail_start, agent.status_since + timings.max_starting.ms};
  if (agent.status == idle && collectable)
    fate = {Retirement::park, agent.status_since + timings.idle_after.ms};
  if (agent.status == parked && collectable)
    fate = {Retirement::reap, agent.status_since + timings.kill_after.ms};
  if (agent.deadline && (!fate || *agent.deadline <= fate->due))
    fate = {Retirement::time_out, *agent.deadline};
  return fate;
}

}  // namespace orcr::reaper
