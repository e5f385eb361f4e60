// The names that belong to loops, as the scheduler last told them.
#pragma once

#include "common/protocol/reservation.h"
#include "common/service/store.h"

namespace orcr::agents {

void keep_reservation(Store& store, const AgentReserve& reservation);

// Only a caller inside a loop may create beneath its name, and only beneath a run that is running.
// Returns whether the path is in a loop that has not ended.
Result<bool> check_reservation(Store& store, const std::string& path, const std::string& caller_scope);

}  // namespace orcr::agents
