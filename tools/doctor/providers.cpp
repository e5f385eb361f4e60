// The agents that would work and review, and whether they trust the repository. Their files are only read.
#include "common/config/providers.h"

#include <algorithm>
#include <set>

#include "tools/doctor/examination.h"

namespace orcr::doctor {
namespace {

Path user_folder(const char* variable, const char* beneath_home) {
  return os::variable(variable).value_or(Path(os::variable("HOME").value_or("")) / beneath_home);
}

wire::Document claude_state() {
  const std::string text = os::read_file(user_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json").value_or("");
  return wire::Document::from_json(text).value_or(wire::Document());
}

bool codex_trusts(const std::string& root) {
  const std::string text = os::read_file(user_folder("CODEX_HOME", ".codex") / "config.toml").value_or("");
  const size_t table = text.find("[projects.\"" + root + "\"]");
  return table != std::string::npos &&
         contains(text.substr(table, text.find("\n[", table) - table), "\"trusted\"");
}

void check_trust(Examination& exam, const std::string& provider, const std::string& root) {
  const std::string fix =
      "give --trust to orcr work and orcr swarm start, or run " + provider + " here once and say yes";
  if (provider == "gemini")
    return exam.warn("trust", "gemini may ask whether to trust each worktree", "give --trust");
  if (provider != "claude" && provider != "codex") return;
  const bool trusts = provider == "codex"
                          ? codex_trusts(root)
                          : claude_state()["projects"][root]["hasTrustDialogAccepted"].boolean();
  if (trusts) return exam.ok("trust", provider + " trusts this repository");
  exam.warn("trust", provider + " has not been told to trust this repository", fix);
}

std::string other_choice(const std::string& provider, const std::string& setting) {
  for (const std::string_view other : kBuiltInProviders) {
    if (other != provider && on_path(std::string(other)))
      return fmt::format(R"(or use {}: set {} to "{}")", other, setting, other);
  }
  return "or set " + setting + " to another; see: orcr help providers";
}

void check_provider(Examination& exam, const std::string& provider, const std::string& setting) {
  const auto command = command_of(provider, exam.config, os::current_environment(), {});
  if (!command) {
    Error error = command.error();
    error.message += "; " + other_choice(provider, setting);
    return exam.fail("provider", error, {});
  }
  if (provider == "claude" && !claude_state()["hasCompletedOnboarding"].boolean()) {
    exam.warn("provider", "claude has not been set up", "run claude once, and log in");
  } else {
    exam.ok("provider", provider + ": " + command->front());
  }
  if (exam.project) check_trust(exam, provider, exam.project->root);
}

}  // namespace

void check_providers(Examination& exam) {
  const ProjectConfig settings = exam.settings.value_or(ProjectConfig{});
  const std::string worker =
      exam.tool.value("--agent").value_or(settings.worker.agent.value_or(exam.config.defaults.agent));
  check_provider(exam, worker, exam.settings ? "worker.agent in orcr.json" : "defaults.agent in config.json");
  const std::string reviewer = settings.reviewer_role().value_or(RoleConfig{}).agent.value_or(worker);
  if (reviewer != worker) check_provider(exam, reviewer, "reviewer.agent in orcr.json");
}

}  // namespace orcr::doctor
