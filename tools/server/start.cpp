#include "common/bus/server_control.h"
#include "common/config/config.h"
#include "tools/server/verbs.h"

namespace orcr::server_tool {
namespace {

Status start(cli::Tool& tool) {
  const Home& home = *ORCR_TRY(tool.home());
  const bool was_running = bus::server_is_running(home);
  if (!was_running) {
    const CheckedConfig checked = ORCR_TRY(read_config(home));
    for (const std::string& warning : checked.warnings) cli::Tool::warn(warning);
    if (tool.has("--foreground"))
      return os::replace_process({os::helper_path("orcr-supervisor")}, bus::server_environment(home));
  }
  ORCR_CHECK(tool.call(ServerHandshake{}));
  print_state(tool, was_running ? "already_running" : "started");
  return {};
}

}  // namespace

cli::Verb start_verb() {
  return {"start",
          "Start the server, as any command does when it needs to",
          {{"--foreground", "", "Be the server, until it is stopped"}},
          start};
}

}  // namespace orcr::server_tool
