#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

// Commas and spaces separate, but not within a rule's brackets.
Strings split_tools(const Strings& lists) {
  Strings tools(1);
  int depth = 0;
  for (const char letter : join(lists, ",")) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    if (depth <= 0 && (letter == ',' || letter == ' ')) {
      tools.emplace_back();
    } else {
      tools.back() += letter;
    }
  }
  std::erase(tools, "");
  return tools;
}

}  // namespace

std::vector<cli::Option> spawn_options() {
  return {{"--name", "NAME", "Its name, within your scope"},
          {"--path", "PATH", "Or its path; each {rand} becomes five random characters"},
          {"-a,--agent", "PROVIDER", "claude, codex, gemini, pi, opencode, or one from config.json"},
          {"-p,--prompt", "TEXT", "Its first prompt; - reads it from stdin"},
          {"--model", "MODEL", "Passed to the provider as given"},
          {"--effort", "LEVEL", "Passed to the provider as given"},
          {"--cwd", "FOLDER", "Where it works; the default is here"},
          {"--timeout", "DURATION", "End it this long after now"},
          {"--permissions", "PROFILE", "read-only, listed, workspace (the default) or bypass"},
          {"--allow-tools", "LIST...", "Tools to pre-approve, in the provider's words"},
          {"--trust", "", "Say yes to the provider's question about trusting the folder"},
          {"--resume", "TARGET", "Continue the conversation of an agent that has ended"}};
}

Result<AgentRun> spawn_request(cli::Tool& tool) {
  AgentRun request{.name = tool.value("--name"),
                   .path = tool.value("--path"),
                   .agent = tool.value("--agent"),
                   .model = tool.value("--model"),
                   .effort = tool.value("--effort"),
                   .allow_tools = split_tools(tool.values("--allow-tools")),
                   .trust = tool.has("--trust"),
                   .resume = tool.value("--resume"),
                   .env = os::current_environment()};
  request.timeout = ORCR_TRY(tool.duration("--timeout"));
  request.permissions = ORCR_TRY(tool.choice<Permissions>("--permissions"));
  request.prompt = ORCR_TRY(tool.text("--prompt", kMaxPromptBytes));
  // A resumed conversation belongs to the folder that it began in.
  if (tool.has("--cwd") || !request.resume) {
    const std::string given = tool.value("--cwd").value_or(".");
    std::error_code missing;
    request.cwd = std::filesystem::canonical(given, missing);
    if (missing) return invalid_request("bad_cwd", "there is no folder " + given + "; give another --cwd");
  }
  return request;
}

}  // namespace orcr::agent_tool
