#include "tools/completion/values.h"

#include <algorithm>

#include "common/bus/client.h"
#include "common/config/config.h"
#include "common/git/project.h"
#include "common/protocol/agent_path.h"
#include "common/protocol/loops.h"
#include "common/protocol/server.h"
#include "common/protocol/task_views.h"
#include "tools/help/manual.h"

namespace orcr::completion {
namespace {

constexpr int kMostTasksOffered = 1000;  // Until a letter has been typed.

bool is_any(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

template <Request R>
Result<typename R::Response> ask(const R& request) {
  return bus::Client(ORCR_TRY(Home::open()), bus::Client::IfStopped::fail).call(request);
}

Result<Candidates> agents(const Place& place, const std::string& typed) {
  const bool wants_ended = place.flag == "--resume";
  const AgentList list =
      ORCR_TRY(ask(AgentLs{.status = wants_ended ? std::optional(AgentStatus::ended) : std::nullopt}));
  // Within an agent or a run, a path without the slash would mean another.
  const std::string root = typed.starts_with('/') || os::variable("ORCR_PATH") ? "/" : "";
  Candidates found;
  for (const Agent& agent : list.agents)
    found.push_back({root + agent.path, std::string(name_of(agent.status))});
  return found;
}

Result<Candidates> tasks(const Place& place, const std::string& typed) {
  TaskFilter filter;
  if (typed.empty()) {
    filter.limit = kMostTasksOffered;
  } else {
    filter.text = typed;
  }
  const std::string verb = place.flag.empty() ? place.command.back() : "";
  if (is_any(verb, {"work", "claim"})) filter.view = TaskView::ready;
  if (verb == "reopen" || (verb == "show" && !typed.empty())) filter.view = TaskView::all;
  if (place.flag == "--epic" || place.value == "EPIC") filter.type = "epic";
  const Project project = ORCR_TRY(git::current_project());
  const std::string lines = ORCR_TRY(ask(TaskListLines{project, filter})).lines;
  Candidates found;
  for (const std::string_view line : lines_of(lines)) {
    if (!line.starts_with(typed)) continue;
    const auto fields = split(line, '\t');
    found.push_back({std::string(fields.front()), std::string(fields.back())});
  }
  return found;
}

Result<Candidates> loops() {
  Candidates found;
  for (const LoopInfo& loop : ORCR_TRY(ask(LoopLs{})).loops) found.push_back({loop.name, loop.cadence_text});
  return found;
}

Result<Candidates> services() {
  Candidates found;
  for (const ServiceStatus& service : ORCR_TRY(ask(ServerStatus{})).services)
    found.push_back({service.name, ""});
  return found;
}

Result<Candidates> providers() {
  const CheckedConfig checked = ORCR_TRY(read_config(ORCR_TRY(Home::open())));
  Candidates found;
  for (const std::string_view name : kBuiltInProviders) found.push_back({std::string(name), ""});
  for (const auto& [name, provider] : checked.config.providers) {
    if (provider.kind) found.push_back({name, ""});
  }
  return found;
}

Result<Candidates> branches() {
  const os::Output git =
      ORCR_TRY(os::run({.argv = {"git", "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"}}));
  Candidates found;
  for (const std::string_view name : lines_of(git.out)) found.push_back({std::string(name), ""});
  return found;
}

Result<Candidates> topics() {
  Candidates found;
  for (const help_tool::Page& page : ORCR_TRY(help_tool::read_contents()))
    found.push_back({page.topic, page.summary});
  return found;
}

}  // namespace

bool takes_file(const Place& place) { return is_any(place.value, {"FILE", "DIR", "FOLDER"}); }

Result<Candidates> live_values(const Place& place, const std::string& typed) {
  const std::string& value = place.value;
  const std::string& tool = place.command.front();
  if (is_any(value, {"TARGET", "PATTERN"})) return agents(place, typed);
  if (is_any(value, {"ID", "EPIC", "A", "B"}) && tool != "memory") return tasks(place, typed);
  if (value == "NAME" && tool == "loop" && place.command.back() != "create") return loops();
  if (value == "SERVICE" || place.flag == "--service") return services();
  if (value == "PROVIDER") return providers();
  if (value == "BRANCH") return branches();
  if (value == "TOPIC") return topics();
  return Candidates();
}

}  // namespace orcr::completion
