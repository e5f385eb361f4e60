#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

void print_agents(cli::Tool& tool, const AgentList& list) {
  cli::Table table{{"PATH", "UUID", "STATUS", "AGENT", "AGE"}, "no agents"};
  for (const Agent& agent : list.agents) {
    table.rows.push_back({agent.path, agent.short_id, std::string(name_of(agent.status)),
                          agent.agent.value_or("-"), approximate(millis(now() - agent.created_at))});
  }
  tool.print(table);
  for (const Agent& agent : list.agents) {
    if (agent.blocked_detail)
      tool.hint(fmt::format("{} is blocked: {}", agent.path, head_of(*agent.blocked_detail, 300)));
  }
}

Status ls(cli::Tool& tool) {
  AgentLs request{.pattern = tool.value("PATTERN"),
                  .agent = tool.value("--agent"),
                  .managed = tool.has("--managed"),
                  .unmanaged = tool.has("--unmanaged"),
                  .all = tool.has("--all")};
  request.status = ORCR_TRY(tool.choice<AgentStatus>("--status"));
  return tool.show(request, [&](const AgentList& list) { print_agents(tool, list); });
}

}  // namespace

cli::Verb ls_verb() {
  return {"ls,list",
          "List agents",
          {{"PATTERN?", "", "A path, a pattern or a uuid"},
           {"-a,--agent", "PROVIDER", "Only those of this provider"},
           {"--status", "STATUS", "Only those with this status", cli::kChoicesOf<AgentStatus>},
           {"--managed", "", "Only those that orcr started"},
           {"--unmanaged", "", "Only those that it did not"},
           {"--all", "", "Those that have ended too"}},
          ls};
}

}  // namespace orcr::agent_tool
