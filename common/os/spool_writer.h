// Writing to the spool of the agent that this process belongs to.
#pragma once

#include "common/os/environment.h"
#include "common/os/file.h"
#include "common/protocol/spool.h"

namespace orcr::spool {

inline Result<Path> own_folder() {
  const auto data = os::variable("ORCR_AGENT_DATA_DIR");
  if (!data)
    return environment_error("not_an_agent",
                             "ORCR_AGENT_DATA_DIR is not set; run this from an agent that orcr started");
  return Path(*data) / kFolder;
}

inline Status append(const Path& folder, Report report) {
  report.ts = now();
  return os::append_file(folder / kFile, wire::to_json(report) + "\n");
}

}  // namespace orcr::spool
