// How a terminal's view of an unmanaged agent goes with the provider's own files. The view is read off the
// screen, late, and misses quick turns, so it only stands in for the files that are lacking.
#pragma once

#include "services/agents/providers/provider.h"

namespace orcr::agents {

Signals signals_of_sighting(AgentStatus seen, const Turn& turn, const Session& session);
AgentStatus mirrored_status(AgentStatus seen, const Turn& turn);

}  // namespace orcr::agents
