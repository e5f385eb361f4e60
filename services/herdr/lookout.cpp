#include "services/herdr/lookout.h"

#include <algorithm>

namespace orcr::herdr {
namespace {

constexpr Duration kBetweenLooks = seconds(1);

AgentStatus status_of(const PaneRecord& pane) {
  return pane.agent_status == "done"
             ? AgentStatus::idle
             : enum_named<AgentStatus>(pane.agent_status).value_or(AgentStatus::unknown);
}

// Asking for a pane's processes is dear, so an agent that was there before, and lives, is taken to be the
// same.
std::optional<os::ProcessId> process_in(Session& session, const PaneRecord& pane,
                                        const std::vector<Stranger>& before) {
  for (const Stranger& known : before) {
    if (Address::of(known.terminal_id).terminal == pane.terminal_id && known.agent == pane.agent &&
        os::is_alive(known.process))
      return known.process;
  }
  const PaneProcesses processes = session.processes(pane).value_or(PaneProcesses{});
  // herdr goes on listing an agent for a moment after it has left the pane to its shell.
  const auto is_agent = [&](const ForegroundProcess& process) {
    return contains(process.cmdline, pane.agent);
  };
  if (std::ranges::none_of(processes.foreground_processes, is_agent)) return std::nullopt;
  return os::identify(processes.foreground_process_group_id);
}

Result<std::vector<Stranger>> strangers_in(Session& session, const std::vector<Stranger>& before) {
  ORCR_CHECK(session.connect());
  const std::vector<PaneRecord> panes = ORCR_TRY(session.records("agent"));
  std::vector<Stranger> agents;
  for (const PaneRecord& pane : panes) {
    if (std::ranges::find(kBuiltInProviders, pane.agent) == kBuiltInProviders.end()) continue;
    if (const auto process = process_in(session, pane, before)) {
      agents.push_back({Address{session.name(), pane.terminal_id, process->pid}.text(), pane.pane_id,
                        session.name(), pane.agent, status_of(pane),
                        pane.foreground_cwd.empty() ? pane.cwd : pane.foreground_cwd, *process});
    }
  }
  return agents;
}

}  // namespace

Lookout::Lookout(Service& service, Sessions& sessions) : service_(service), sessions_(sessions) {
  service.on_later<TerminalStrangers>([this](const auto& request, const auto& reply) {
    callers_.push_back({request, reply});
    answer_callers();
  });
  if (!find_herdr(service.config())) return;
  const Path folder = config_folder() / "sessions";
  std::ignore = os::make_directories(folder);
  sessions_folder_ =
      service.loop().on_change(folder, [this](std::string_view) { find_sessions(); }).value_or(Watch());
  find_sessions();
}

void Lookout::find_sessions() {
  Strings names = {"default"};
  for (const Path& folder : os::entries_of(config_folder() / "sessions")) names.push_back(folder.filename());
  std::erase(names, service_.config().herdr.session);
  for (const std::string& name : names) {
    const auto changed = [this, name](std::string_view file) {
      if (file != kSocketFile) return;
      posts_[name].deserves_retry = true;
      look(name);
    };
    posts_[name].folder = {};  // The folder may have been made anew.
    posts_[name].folder = service_.loop().on_change(folder_of(name), changed).value_or(Watch());
    changed(kSocketFile);
  }
}

void Lookout::look(const std::string& name) {
  Post& post = posts_[name];
  if (std::exchange(post.is_looking, true)) return;
  Session& session = sessions_[name];
  const auto seen = [this, &post, &session](const Result<std::vector<Stranger>>& agents) {
    post.is_looking = false;
    const bool is_down = !agents && agents.error().code == ErrorCode::environment_error;
    if (agents || is_down || !post.agents) post.agents = agents.value_or(std::vector<Stranger>());
    // A socket is there a moment before anyone listens at it, and a server that was up may have only
    // stumbled.
    const bool may_come_up = std::exchange(post.deserves_retry, !is_down) && os::exists(session.socket());
    post.next_look = is_down && !may_come_up
                         ? Watch()
                         : service_.loop().after(kBetweenLooks, [this, &session] { look(session.name()); });
    answer_callers();
  };
  session.run([&session, before = post.agents.value_or(
                             std::vector<Stranger>())] { return strangers_in(session, before); },
              seen);
}

void Lookout::answer_callers() {
  StrangerList list;
  for (const auto& [name, post] : posts_) {
    if (!post.agents) return;
    list.agents.insert(list.agents.end(), post.agents->begin(), post.agents->end());
  }
  std::erase_if(callers_, [&](const Caller& caller) {
    if (caller.request.known != list.agents) caller.reply(list);
    return !caller.reply.is_open();
  });
}

}  // namespace orcr::herdr
