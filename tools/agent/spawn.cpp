#include "common/git/project.h"
#include "common/protocol/repo.h"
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

Result<std::string> make_worktree(cli::Tool& tool, const AgentRun& agent) {
  if (agent.resume)
    return invalid_request("conflicting_flags",
                           "a resumed agent stays in the folder that it began in; leave out --worktree");
  const std::string folder = agent.cwd.value_or(".");
  Project project = ORCR_TRY(git::project_at(folder));
  const std::string name = replace_all(agent.name.value_or(agent.path.value_or("agent")), "{rand}", "");
  const RepoBranchOut request{std::move(project), folder, name,
                              os::without_caller_marks(os::current_environment())};
  const OwnWorktree worktree = ORCR_TRY(tool.call(request));
  tool.hint(fmt::format("on the branch {}, in {}", worktree.branch, worktree.path));
  return worktree.path;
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
          {"--worktree", "",
           "Work in a new worktree of that folder's repository, on a branch that outlives the agent"},
          {"--timeout", "DURATION", "End it this long after now"},
          {"--permissions", "PROFILE", "read-only, listed, workspace (the default) or bypass",
           cli::kChoicesOf<Permissions>},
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
  if (tool.has("--worktree")) request.cwd = ORCR_TRY(make_worktree(tool, request));
  return request;
}

}  // namespace orcr::agent_tool
