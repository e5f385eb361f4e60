// What the agents service must know of a loop. It keeps a copy, so agents start even while the scheduler is
// down.
#pragma once

#include "common/protocol/method.h"

namespace orcr {

struct AgentReserve {
  static constexpr Method kMethod{"agent.reserve", Effect::idempotent,
                                  "Say who may create agents beneath a loop's name."};
  using Response = Done;
  std::string name;
  bool reserved = false;  // A loop that has not ended has the name.
  Strings running;        // Run ids.
  Strings stopping;
  ORCR_FIELDS(AgentReserve, name, reserved, running, stopping);
};

}  // namespace orcr
