#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

Status screen(cli::Tool& tool) {
  return tool.show(AgentScreen{tool.values("TARGET").front()},
                   [&](const AgentScreenText& pane) { tool.paragraph(pane.text); });
}

}  // namespace

cli::Verb screen_verb() { return {"screen", "Print the text in an agent's pane", {kTarget}, screen}; }

}  // namespace orcr::agent_tool
