// orcr-top: the dashboard.
#include <unistd.h>

#include "common/git/project.h"
#include "tools/top/dashboard.h"

namespace orcr::top {
namespace {

Status show_dashboard(cli::Tool& tool) {
  if (tool.json() || !tool.at_terminal() || isatty(STDIN_FILENO) != 1) {
    return environment_error(
        "terminal_missing",
        "the dashboard needs a terminal; in a script, use: orcr agent ls, or: orcr swarm status");
  }
  AgentLs agents{.pattern = tool.value("PATTERN"),
                 .agent = tool.value("--agent"),
                 .managed = tool.has("--managed") || !tool.has("--unmanaged"),
                 .unmanaged = tool.has("--unmanaged"),
                 .caller_id = os::variable("ORCR_ID"),
                 .caller_path = os::variable("ORCR_PATH")};
  agents.status = ORCR_TRY(tool.choice<AgentStatus>("--status"));
  if (agents.status == AgentStatus::ended)
    return invalid_request("cli_parse",
                           "the dashboard shows living agents; for the others: orcr agent ls --all");
  ORCR_CHECK(tool.call(agents));  // It starts the server, and a bad filter is reported like any other error.

  const auto project = git::current_project();
  View view{.page = tool.has("--swarm") ? Page::swarm : Page::agents,
            .only_loops = tool.has("--loops"),
            .all_loops = !agents.pattern && !agents.agent && !agents.status && !agents.unmanaged};
  if (!project && view.page == Page::swarm) return project.error();
  const Home& home = *ORCR_TRY(tool.home());
  const auto terminal = ORCR_TRY(Terminal::open());
  Dashboard dashboard(home, *terminal, project ? std::optional(*project) : std::nullopt, agents,
                      std::move(view));
  if (const auto run = tool.value("--until")) dashboard.leave_after(*run);
  dashboard.run();
  return {};
}

}  // namespace
}  // namespace orcr::top

int main(int argc, char** argv) {
  using namespace orcr;
  return cli::run_tool({"orcr-top",
                        "Watch and steer agents and the swarm",
                        {{"PATTERN?", "", "Only these agents: a path, a pattern or a uuid"},
                         {"-a,--agent", "PROVIDER", "Only those of this provider"},
                         {"--status", "STATUS", "Only those with this status", cli::kChoicesOf<AgentStatus>},
                         {"--managed", "", "Only those that orcr started; the default"},
                         {"--unmanaged", "", "Only those that it did not"},
                         {"--loops", "", "Only loops, their runs and their agents"},
                         {"--swarm", "", "Begin on the swarm's page"},
                         {"--until", "RUN", "Quit when this run of the swarm has ended"}},
                        top::show_dashboard},
                       argc, argv);
}
