// The commands of orcr-server, one to a file.
#pragma once

#include "common/cli/tool.h"
#include "common/protocol/server.h"

namespace orcr::server_tool {

cli::Verb start_verb();
cli::Verb stop_verb();
cli::Verb restart_verb();
cli::Verb status_verb();
cli::Verb logs_verb();
cli::Verb prune_verb();
cli::Verb enable_verb();
cli::Verb disable_verb();

// Returns once it has gone; false if it was not running.
Result<bool> stop_server(cli::Tool& tool, const ServerStop& request);

inline void print_state(cli::Tool& tool, const std::string& status) {
  tool.result(ServerState{status}, [&](const ServerState&) { tool.line("server {}", status); });
}

}  // namespace orcr::server_tool
