#include "common/os/environment.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/os/process.h"

namespace orcr::os {
namespace {

// A trailing * stands for any ending.
constexpr auto kCallerMarks = std::to_array<std::string_view>(
    {// The terminal.
     "TMUX", "TMUX_PANE", "HERDR_*", "STY", "ZELLIJ*", "TERM_PROGRAM", "TERM_PROGRAM_VERSION",
     "TERM_SESSION_ID", "KITTY_*", "WEZTERM_*", "ITERM_*", "VTE_VERSION", "WINDOWID", "COLUMNS", "LINES",
     // The agent.
     "CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_SSE_PORT",
     "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_MESSAGING_*", "CLAUDE_PID",
     "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CODEX_THREAD_ID", "CODEX_SANDBOX*", "CODEX_CI", "GEMINI_CLI",
     "OPENCODE", "OPENCODE_PID", "AI_AGENT",
     // orcr's own.
     "ORCR_ID", "ORCR_PATH", "ORCR_PARENT_*", "ORCR_AGENT_DATA_DIR", "ORCR_LOOP_DATA_DIR", "ORCR_MODEL",
     "ORCR_EFFORT", "ORCR_PERMISSIONS", "ORCR_PROMPT_FILE", "ORCR_TASK", "ORCR_ROLE", "ORCR_ATTEMPT",
     "ORCR_AREA", "ORCR_PORT", "ORCR_BRANCH", kServerMark,
     // The repository: `git rev-parse --local-env-vars`, less the settings that a user may give on purpose.
     "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
     "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_GRAFT_FILE",
     "GIT_SHALLOW_FILE", "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE", "GIT_INTERNAL_SUPER_PREFIX",
     "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_AUTHOR_DATE", "GIT_REFLOG_ACTION"});

bool is_caller_mark(std::string_view name) {
  return std::ranges::any_of(kCallerMarks, [&](std::string_view mark) {
    return mark.ends_with('*') ? name.starts_with(mark.substr(0, mark.size() - 1)) : name == mark;
  });
}

}  // namespace

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

void add_tools_to_path(Environment& environment) {
  const std::string tools = tool_path("orcr").parent_path();
  std::string& path = environment.try_emplace("PATH", "/usr/local/bin:/usr/bin:/bin").first->second;
  if (!contains(":" + path + ":", ":" + tools + ":")) path += ":" + tools;
}

std::string local_zone() {
  std::error_code no_link;
  const std::string named = variable("TZ").value_or(std::filesystem::read_symlink("/etc/localtime", no_link));
  constexpr std::string_view kFolder = "zoneinfo/";
  if (contains(named, kFolder)) return named.substr(named.find(kFolder) + kFolder.size());
  if (!named.empty()) return named.substr(named.starts_with(':') ? 1 : 0);
  return std::string(trim(read_file("/etc/timezone").value_or("UTC")));
}

Environment without_caller_marks(Environment environment) {
  if (environment.contains("ORCR_TASK")) environment.erase("TMPDIR");  // It goes when the task does.
  std::erase_if(environment, [](const auto& entry) { return is_caller_mark(entry.first); });
  return environment;
}

}  // namespace orcr::os
