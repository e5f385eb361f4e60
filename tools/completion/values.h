// The agents, tasks and other things that exist now.
#pragma once

#include "common/os/home.h"
#include "tools/completion/place.h"

namespace orcr::completion {

bool takes_file(const Place& place);

// It may give more than begin with `typed`. A key press never starts the server.
Result<Candidates> live_values(const Place& place, const std::string& typed);

}  // namespace orcr::completion
