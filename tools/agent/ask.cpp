#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

Status ask(cli::Tool& tool) {
  AgentRun request = ORCR_TRY(spawn_request(tool));
  tool.progress("waiting for the reply; to watch: orcr top");
  return tool.show(AgentAsk{std::move(request)},
                   [&](const AgentAnswered& answered) { tool.paragraph(answered.response.text); });
}

}  // namespace

cli::Verb ask_verb() {
  return {"ask", "Run an agent for one prompt, and print its reply", spawn_options(), ask};
}

}  // namespace orcr::agent_tool
