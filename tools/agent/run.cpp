#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

Status run(cli::Tool& tool) {
  AgentRun request = ORCR_TRY(spawn_request(tool));
  request.gc = tool.value("--gc");
  return tool.show(request, [&](const AgentQueued& queued) {
    const Agent& agent = queued.agent;
    tool.line("{}{}{}", agent.path, tool.at_terminal() ? " " : "\t", agent.uuid);
    if (agent.queued_for)
      tool.hint(
          fmt::format("queued at {}, waiting for {}", agent.queue_position.value_or(1), *agent.queued_for));
    tool.hint(fmt::format("next: orcr agent wait {0}, or: orcr agent attach {0}", agent.path));
  });
}

}  // namespace

cli::Verb run_verb() {
  std::vector<cli::Option> options = spawn_options();
  options.push_back({"--gc", "MODE",
                     "auto (park, then reap, when idle), immediate (end after one reply) or never",
                     cli::kChoicesOf<Gc>});
  return {"run", "Start an agent, and print its path and uuid", options, run};
}

}  // namespace orcr::agent_tool
