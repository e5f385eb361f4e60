// Environment variables.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace orcr {

using Environment = std::map<std::string, std::string>;

namespace os {

// Set in the server's processes and in no agent, gate or run. A shim spares what carries it.
inline constexpr const char* kServerMark = "ORCR_SERVER";

// Empty counts as unset.
std::optional<std::string> variable(const char* name);

Environment current_environment();

// At the end of its PATH, so that it shadows nothing.
void add_tools_to_path(Environment& environment);

// The name of this process's time zone, such as "Europe/Paris".
std::string local_zone();

// Without what ties it to the caller's own terminal, agent, task or git repository: TMUX, HERDR_*,
// CLAUDECODE, ORCR_ID, GIT_DIR and their kin.
Environment without_caller_marks(Environment environment);

}  // namespace os
}  // namespace orcr
