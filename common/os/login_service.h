// The systemd user unit that starts the server at login.
#pragma once

#include "common/os/environment.h"
#include "common/os/file.h"

namespace orcr::os {

inline constexpr const char* kUnitName = "orcr.service";

inline Path unit_file() {
  return Path(variable("XDG_CONFIG_HOME").value_or(variable("HOME").value_or("") + "/.config")) /
         "systemd/user" / kUnitName;
}

}  // namespace orcr::os
