#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

Status send(cli::Tool& tool) {
  const char* source = tool.has("--prompt") ? "--prompt" : "PROMPT";
  if (tool.value("TARGET") == "-" && tool.value(source) == "-") {
    return invalid_request(
        "stdin", "stdin cannot hold both the targets and the prompt; give one of them as an argument");
  }
  const auto prompt = ORCR_TRY(tool.text(source, kMaxPromptBytes));
  if (!prompt)
    return invalid_request("prompt_required",
                           "there is nothing to send; give a prompt, or - to read it from stdin");
  tool.progress(tool.has("--wait") ? "waiting for the reply" : "waiting for the agent to take the prompt");
  return for_each_target(tool, [&](const std::string& target) {
    const AgentSend request{target, *prompt, tool.has("--queue"), tool.has("--interrupt"),
                            tool.has("--wait")};
    return tool.show(request, [&](const AgentDelivery& sent) {
      if (sent.response) return tool.paragraph(sent.response->text);
      tool.line("{} delivered (while {}) input_seq={}", sent.path, name_of(sent.delivered_while),
                sent.input_seq);
    });
  });
}

}  // namespace

cli::Verb send_verb() {
  return {"send",
          "Give an agent a prompt; it succeeds only once the agent has it",
          {{"TARGET", "", "A path or a uuid; - reads several from stdin"},
           {"PROMPT?", "", "- reads it from stdin"},
           {"-p,--prompt", "TEXT", "The prompt, in place of PROMPT"},
           {"--queue", "", "Deliver it when the agent is idle"},
           {"--interrupt", "", "Stop the agent's turn first"},
           {"--wait", "", "Queue it, and print the reply to this very prompt"}},
          send};
}

}  // namespace orcr::agent_tool
