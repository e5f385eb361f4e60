#include "services/herdr/panes.h"

#include <unistd.h>

#include <chrono>

namespace orcr::herdr {
namespace {

// A workspace is born with a shell, and closing that holds up herdr for 20 ms. So this one is kept, with its
// shell, and every pane starts in it and is moved on.
constexpr const char* kLobby = "orcr";

// In the environment of each command that the bridge starts. herdr does not restore it.
constexpr const char* kCommandMark = "ORCR_PANE_COMMAND";

// Escaped, this stays within herdr's 1 MiB for a request.
constexpr size_t kPieceBytes = size_t{128} << 10;

Pane pane_of(const Session& session, const PaneRecord& pane) {
  return {pane.pane_id, Address{session.name(), pane.terminal_id}.text(), session.name()};
}

Result<std::optional<std::string>> workspace_named(Session& session, const std::string& label) {
  const wire::Document reply = ORCR_TRY(session.call("workspace.list"));
  for (const wire::Node workspace : reply["result"]["workspaces"].items()) {
    if (workspace["label"].text() == label) return std::optional(workspace["workspace_id"].string());
  }
  return std::optional<std::string>();
}

Result<Pane> move_pane(Session& session, const PaneRecord& pane, const std::string& workspace) {
  const auto found = ORCR_TRY(workspace_named(session, workspace));
  if (found == pane.workspace_id) return pane_of(session, pane);
  const auto move_to = [&](Params destination) {
    return session.call(
        "pane.move", {{"pane_id", pane.pane_id}, {"destination", object_of(destination)}, {"focus", false}});
  };
  auto moved =
      found ? move_to({{"type", "new_tab"}, {"workspace_id", *found}, {"label", pane.label}}) : pane_gone();
  // A workspace goes with its last pane, at any moment.
  if (!moved) moved = move_to({{"type", "new_workspace"}, {"label", workspace}, {"tab_label", pane.label}});
  const wire::Document reply = ORCR_TRY(std::move(moved));
  const wire::Node result = reply["result"]["move_result"];
  if (!result["changed"].boolean())
    return state_conflict(result["reason"].text(), "herdr will not move the pane; unzoom its tab");
  return pane_of(session, ORCR_TRY(result["pane"].as<PaneRecord>()));
}

Result<Done> type_file(Session& session, const PaneRecord& pane, const TerminalWrite& request) {
  if (Address::of(request.terminal_id).group && pane.agent_status == "blocked")
    return state_conflict("dialog_open",
                          "the pane shows a dialog, which typing could approve; answer it there");
  const auto bytes = os::read_file(request.file);
  if (!bytes || unlink(request.file.c_str()) < 0) return Done{};
  for (std::string_view rest = *bytes; !rest.empty();) {
    std::string_view piece = head_of(rest, kPieceBytes);
    if (piece.empty()) piece = rest.substr(0, kPieceBytes);
    ORCR_CHECK(session.call("pane.send_text", {{"pane_id", pane.pane_id}, {"text", piece}}));
    rest.remove_prefix(piece.size());
  }
  return Done{};
}

Result<PaneText> read_screen(Session& session, const PaneRecord& pane, const TerminalRead& /*request*/) {
  const wire::Document reply =
      ORCR_TRY(session.call("pane.read", {{"pane_id", pane.pane_id}, {"source", "visible"}}));
  std::string text = reply["result"]["read"]["text"].string();
  text.erase(text.find_last_not_of(" \n") + 1);
  return PaneText{std::move(text)};
}

Result<Done> label_pane(Session& session, const PaneRecord& pane, const TerminalLabel& request) {
  ORCR_CHECK(session.call("pane.rename", {{"pane_id", pane.pane_id}, {"label", request.label}}));
  ORCR_CHECK(session.call("tab.rename", {{"tab_id", pane.tab_id}, {"label", request.label}}));
  return Done{};
}

std::string_view sidebar_state(AgentStatus status) {
  switch (status) {
    case AgentStatus::starting:
    case AgentStatus::working: return "working";
    case AgentStatus::idle:
    case AgentStatus::parked: return "idle";
    case AgentStatus::blocked: return "blocked";
    default: return "unknown";
  }
}

Result<Done> mark_pane(Session& session, const PaneRecord& pane, const TerminalMark& request) {
  // It must exceed the last one, also that of an earlier life of the bridge.
  const int64_t seq = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  ORCR_CHECK(session.call("pane.report_agent", {{"pane_id", pane.pane_id},
                                                {"source", "custom:orcr"},
                                                {"agent", request.agent},
                                                {"state", sidebar_state(request.status)},
                                                {"seq", seq}}));
  return Done{};
}

Result<Done> close_pane(Session& session, const PaneRecord& pane, const TerminalClose& /*request*/) {
  ORCR_CHECK(session.call("pane.close", {{"pane_id", pane.pane_id}}));
  return Done{};
}

}  // namespace

template <class Request, class Act>
void Panes::offer(Act act) {
  using Response = typename Request::Response;
  service_.on_later<Request>([this, act](const Request& request, const Reply<Response>& reply) {
    const Address address = Address::of(request.terminal_id);
    Session& session = sessions_[address.session];
    const auto work = [=, this, &session]() -> Result<Response> {
      ORCR_CHECK(connect(session));
      return act(session, ORCR_TRY(session.find(address)), request);
    };
    session.run(work, [reply](const Result<Response>& result) {
      reply(!result && is_unreachable(result.error()) ? pane_gone() : result);
    });
  });
}

Panes::Panes(Service& service, Sessions& sessions)
    : service_(service), sessions_(sessions), own_(sessions[service.config().herdr.session]) {
  service.on_later<TerminalSpawn>([this](TerminalSpawn request, const Reply<Pane>& reply) {
    request.maybe_running = request.maybe_running || reply.retried();
    own_.run([this, request] { return spawn(request); }, reply);
  });
  offer<TerminalWrite>(type_file);
  offer<TerminalRead>(read_screen);
  offer<TerminalLabel>(label_pane);
  offer<TerminalMark>(mark_pane);
  offer<TerminalClose>(close_pane);
  offer<TerminalMove>([](Session& session, const PaneRecord& pane, const TerminalMove& request) {
    return move_pane(session, pane, request.workspace);
  });
  offer<TerminalAttach>([this](Session& session, const PaneRecord& pane, const TerminalAttach& request) {
    return attach(session, pane, request.takeover);
  });
}

Status Panes::connect(Session& session) {
  const bool is_new = ORCR_TRY(session.connect());
  return is_new && &session == &own_ ? close_restored_shells() : Status();
}

// A restarted herdr puts a shell, with the same label and folder, where each agent was.
Status Panes::close_restored_shells() {
  const std::vector<PaneRecord> panes = ORCR_TRY(own_.records("pane"));
  for (const PaneRecord& pane : panes) {
    std::error_code ignored;
    if (pane.label.empty() || !std::filesystem::equivalent(pane.cwd, service_.home().run(), ignored))
      continue;
    const Environment env = os::environment_of(own_.processes(pane).value_or(PaneProcesses{}).shell_pid);
    if (env.contains("HERDR_PANE_ID") && !env.contains(kCommandMark))
      std::ignore = close_pane(own_, pane, {});
  }
  return {};
}

Result<Pane> Panes::spawn(const TerminalSpawn& request) {
  if (request.argv.empty()) return invalid_request("command_required", "argv is empty; name a program");
  if (Status connected = connect(own_); !connected) {
    if (!is_unreachable(connected.error())) return connected.error();
    ORCR_CHECK(own_.start(ORCR_TRY(program())));
    ORCR_CHECK(close_restored_shells());
  }
  if (request.maybe_running) {
    if (const auto running = ORCR_TRY(already_running(request))) return pane_of(own_, *running);
  }

  const std::string workspace = ORCR_TRY(lobby());
  const wire::Object root = object_of({{"type", "pane"},
                                       {"command", request.argv},
                                       {"cwd", service_.home().run().string()},
                                       {"env", Environment{{kCommandMark, wire::to_json(request.argv)}}},
                                       {"label", request.label}});
  const wire::Document applied = ORCR_TRY(own_.call(
      "layout.apply",
      {{"workspace_id", workspace}, {"tab_label", request.label}, {"focus", false}, {"root", root}}));
  const PaneRecord born{.pane_id = applied["result"]["layout"]["root"]["pane_id"].string(),
                        .label = request.label};
  auto placed = move_pane(own_, born, request.workspace);
  // A command that has already ended was started all the same.
  if (!placed && placed.error().code == ErrorCode::not_found) return pane_of(own_, born);
  return placed;
}

Result<std::optional<PaneRecord>> Panes::already_running(const TerminalSpawn& request) {
  const std::vector<PaneRecord> panes = ORCR_TRY(own_.records("pane"));
  for (const PaneRecord& pane : panes) {
    if (pane.label != request.label) continue;
    const int pid = own_.processes(pane).value_or(PaneProcesses{}).shell_pid;
    if (os::environment_of(pid)[kCommandMark] == wire::to_json(request.argv)) return std::optional(pane);
  }
  return std::optional<PaneRecord>();
}

Result<std::string> Panes::lobby() {
  if (const auto found = ORCR_TRY(workspace_named(own_, kLobby))) return *found;
  const wire::Document made =
      ORCR_TRY(own_.call("workspace.create",
                         {{"label", kLobby}, {"cwd", os::variable("HOME").value_or("/")}, {"focus", false}}));
  return made["result"]["workspace"]["workspace_id"].string();
}

Result<Path> Panes::program() const {
  if (const auto found = find_herdr(service_.config())) return *found;
  return environment_error(
      "herdr_missing", "cannot find herdr; install it, or in config.json set herdr.bin, or terminal to tmux");
}

// herdr's own attach always takes keys. To watch only, orcr-view draws what herdr streams.
Result<AttachCommand> Panes::attach(const Session& session, const PaneRecord& pane, bool takeover) const {
  const Path herdr = ORCR_TRY(program());
  Strings command = {"env", "XDG_CONFIG_HOME=" + config_folder().parent_path().string()};
  if (!takeover) command.push_back(os::helper_path("orcr-view"));
  const Strings verb = takeover ? Strings{"attach", pane.terminal_id, "--takeover"}
                                : Strings{"session", "observe", pane.terminal_id};
  command.insert(command.end(), {herdr, "--session", session.name(), "terminal"});
  command.insert(command.end(), verb.begin(), verb.end());
  return AttachCommand{std::move(command)};
}

}  // namespace orcr::herdr
