// Finding a provider's program.
#pragma once

#include "common/config/config.h"
#include "common/os/environment.h"

namespace orcr {

// Its command, whose program is named in full. One that is unknown, or is not on the PATH of `env`, is
// `integration_missing`, with the remedy as the detail `fix`.
Result<Strings> command_of(const std::string& provider, const Config& config, const Environment& env,
                           const Path& cwd);

}  // namespace orcr
