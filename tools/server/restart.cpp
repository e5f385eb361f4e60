#include "common/config/config.h"
#include "tools/server/verbs.h"

namespace orcr::server_tool {
namespace {

Status restart(cli::Tool& tool) {
  // Before anything stops: a server that could not start again is better left running.
  const CheckedConfig checked = ORCR_TRY(read_config(*ORCR_TRY(tool.home())));
  for (const std::string& warning : checked.warnings) cli::Tool::warn(warning);
  if (const auto service = tool.value("SERVICE")) {
    return tool.show(ServerRestart{*service},
                     [&](const ServerState& state) { tool.line("{} {}", *service, state.status); });
  }
  ORCR_CHECK(stop_server(tool, {.restarting = true}));
  ORCR_CHECK(tool.call(ServerHandshake{}));
  print_state(tool, "restarted");
  return {};
}

}  // namespace

cli::Verb restart_verb() {
  return {"restart",
          "Restart with the current config.json and binaries; agents keep going",
          {{"SERVICE?", "", "Only this service"}},
          restart};
}

}  // namespace orcr::server_tool
