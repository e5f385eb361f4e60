#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

Status answer(cli::Tool& tool) {
  if (tool.has("--allow") && tool.has("--deny"))
    return invalid_request("conflicting_flags", "give --allow or --deny, not both");
  AgentAnswer request{.target = tool.values("TARGET").front()};
  if (tool.has("--allow") || tool.has("--deny")) request.allow = tool.has("--allow");
  request.text = ORCR_TRY(tool.text("TEXT", kMaxPromptBytes));
  return tool.show(request, [&](const AgentName& agent) { tool.line("{} answered", agent.path); });
}

}  // namespace

cli::Verb answer_verb() {
  return {"answer",
          "Answer an agent's question or permission prompt",
          {kTarget,
           {"TEXT?", "", "The answer to a question; - reads it from stdin"},
           {"--allow", "", "Give the permission"},
           {"--deny", "", "Refuse it; the agent goes on"}},
          answer};
}

}  // namespace orcr::agent_tool
