// The bridge's part of server.status.
#pragma once

#include "common/config/config.h"

namespace orcr::herdr {

// It blocks, and starts no session.
wire::Object report(const Config& config);

}  // namespace orcr::herdr
