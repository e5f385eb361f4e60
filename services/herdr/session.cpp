#include "services/herdr/session.h"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>

namespace orcr::herdr {

Path config_folder() {
  const auto chosen = os::variable("XDG_CONFIG_HOME");
  return (chosen ? Path(*chosen) : Path(os::variable("HOME").value_or("/")) / ".config") / "herdr";
}

Path folder_of(const std::string& session) {
  return session == "default" ? config_folder() : config_folder() / "sessions" / session;
}

Address Address::of(std::string_view terminal_id) {
  auto parts = split(terminal_id, '/');
  parts.resize(3);
  return {std::string(parts[0]), std::string(parts[1]), parse_integer(parts[2])};
}

std::string Address::text() const {
  return session + "/" + terminal + (group ? fmt::format("/{}", *group) : "");
}

Error pane_gone() { return not_found("the pane has gone"); }

Result<bool> Session::connect() {
  if (api_ && api_->is_running()) return false;
  api_.reset();
  Api api = ORCR_TRY(Api::greet(socket()));
  if (api.protocol() < kOldestProtocol) {
    return environment_error(
        "unsupported_version",
        fmt::format(
            "the session {} runs herdr {}, whose protocol {} is older than {}; update herdr to 0.8 and run: "
            "herdr session stop {}; or set terminal to tmux in config.json",
            name_, api.version(), api.protocol(), kOldestProtocol, name_));
  }
  api_ = std::move(api);
  return true;
}

Status Session::start(const Path& program) {
  // Woken by a connection, an ordinary server often reads before the request is there, and then naps for
  // 100 ms.
  os::set_batch_mode(true);
  const auto spawned = os::spawn({.argv = {program, "--session", name_, "server"},
                                  .cwd = os::variable("HOME").value_or("/"),
                                  .fds = {{2, 2}},
                                  .own_session = true});
  os::set_batch_mode(false);
  const os::ProcessId server = ORCR_TRY(spawned);
  loop_.soon([this, server] { loop_.on_exit(server, [server] { os::reap(server); }).detach(); });

  // Nothing tells when it listens, so it is tried until it does, or exits because another does.
  const os::Fd handle = os::open_process(server);
  for (const int64_t deadline = awake_ms() + seconds(15).ms; awake_ms() < deadline;) {
    pollfd exit{handle.get(), POLLIN, 0};
    const bool has_exited = !handle || poll(&exit, 1, 2) > 0;
    const auto connected = connect();
    if (connected) return {};
    if (!is_unreachable(connected.error())) return connected.error();
    if (has_exited) break;
  }
  return environment_error("herdr_unreachable",
                           fmt::format("herdr did not start its session {}; see logs/stderr.log in "
                                       "ORCR_HOME, or set terminal to tmux in config.json",
                                       name_));
}

Result<wire::Document> Session::call(std::string_view method, Params params) {
  if (!api_) return pane_gone();
  auto reply = api_->call(method, params);
  if (!reply && is_unreachable(reply.error())) api_.reset();
  if (!reply && reply.error().detail("herdr_code") == "pane_not_found") return pane_gone();
  return reply;
}

Result<std::vector<PaneRecord>> Session::records(const std::string& list) {
  const wire::Document reply = ORCR_TRY(call(list + ".list"));
  return reply["result"][list + "s"].as<std::vector<PaneRecord>>();
}

Result<PaneProcesses> Session::processes(const PaneRecord& pane) {
  const wire::Document reply = ORCR_TRY(call("pane.process_info", {{"pane_id", pane.pane_id}}));
  return reply["result"]["process_info"].as<PaneProcesses>();
}

// herdr takes pane ids, which it may give to other terminals, so each is checked before it is used.
Result<PaneRecord> Session::find_terminal(const std::string& terminal) {
  if (const auto known = pane_ids_.find(terminal); known != pane_ids_.end()) {
    const auto reply = call("pane.get", {{"pane_id", known->second}});
    if (reply && (*reply)["result"]["pane"]["terminal_id"].text() == terminal)
      return (*reply)["result"]["pane"].as<PaneRecord>();
  }
  const std::vector<PaneRecord> panes = ORCR_TRY(records("pane"));
  pane_ids_.clear();
  for (const PaneRecord& pane : panes) pane_ids_[pane.terminal_id] = pane.pane_id;
  const auto found = std::ranges::find(panes, terminal, &PaneRecord::terminal_id);
  if (found == panes.end()) return pane_gone();
  return *found;
}

Result<PaneRecord> Session::find(const Address& address) {
  PaneRecord pane = ORCR_TRY(find_terminal(address.terminal));
  if (address.group && ORCR_TRY(processes(pane)).foreground_process_group_id != *address.group)
    return pane_gone();
  return pane;
}

}  // namespace orcr::herdr
