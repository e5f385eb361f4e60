// Keeps a record of each agent in the user's own herdr sessions, for as long as the bridge lists it.
#pragma once

#include "services/agents/desk.h"

namespace orcr::agents {

void follow_unmanaged(Desk desk, std::optional<std::vector<Stranger>> known = {});

}  // namespace orcr::agents
