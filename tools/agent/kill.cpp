#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

// Narrows the request to the agents that were shown, so that none started since is killed unseen.
Result<bool> confirm_kill(cli::Tool& tool, AgentKill& request) {
  const auto targets = ORCR_TRY(tool.call(AgentKill{.targets = request.targets, .preview = true})).targets;
  if (!targets || targets->empty()) return true;
  Strings shown;
  request.targets.clear();
  for (const KillTarget& target : *targets) {
    shown.push_back(fmt::format("{} ({})", target.path, name_of(target.status)));
    request.targets.push_back(target.uuid);
  }
  return tool.confirm(shown.size() == 1 ? "Kill this agent?" : "Kill these agents?", shown);
}

Status kill(cli::Tool& tool) {
  AgentKill request{.force = tool.has("--force")};
  request.targets = ORCR_TRY(tool.targets("TARGET"));
  if (request.targets.empty() || (tool.will_confirm() && !ORCR_TRY(confirm_kill(tool, request)))) return {};
  const KillResult result = ORCR_TRY(tool.call(request));
  tool.result(result, [&](const KillResult&) {
    for (const AgentName& agent : result.killed) tool.line("killed {}", agent.path);
    for (const SkippedAgent& agent : result.skipped) tool.line("skipped {} ({})", agent.path, agent.reason);
  });
  if (result.killed.empty()) tool.exit_with(exit_code_of(ErrorCode::state_conflict));
  return {};
}

}  // namespace

cli::Verb kill_verb() {
  return {"kill",
          "End agents, and every process that they started",
          {kTargets, {"--force", "", "Also those that orcr did not start"}, cli::kYes},
          kill};
}

}  // namespace orcr::agent_tool
