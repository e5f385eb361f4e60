#include "common/bus/server_control.h"
#include "tools/server/verbs.h"

namespace orcr::server_tool {
namespace {

Status stop(cli::Tool& tool) {
  print_state(tool, ORCR_TRY(stop_server(tool, {})) ? "stopped" : "not_running");
  return {};
}

}  // namespace

Result<bool> stop_server(cli::Tool& tool, const ServerStop& request) {
  const Home& home = *ORCR_TRY(tool.home());
  if (!bus::server_is_running(home)) return false;
  const auto stopping = bus::Client(home, bus::Client::IfStopped::fail).call(request);
  if (!stopping && bus::server_is_running(home)) return stopping.error();
  if (stopping && stopping->supervisor) os::await_exit(*stopping->supervisor);
  return true;
}

cli::Verb stop_verb() { return {"stop", "Stop the server; agents and runs keep going", {}, stop}; }

}  // namespace orcr::server_tool
