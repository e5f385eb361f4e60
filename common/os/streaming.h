// Running a command while its output is read.
#pragma once

#include <functional>

#include "common/os/process.h"

namespace orcr::os {

// Gives each piece of stdout (stream 1) and stderr (2) to `take`. It returns when the command has exited,
// whatever that leaves in the background.
Result<Exit> run_streaming(Command command,
                           const std::function<void(int stream, std::string_view bytes)>& take);

}  // namespace orcr::os
