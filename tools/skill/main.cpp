// orcr-skill: teaches coding agents to use orcr.
#include "common/cli/tool.h"

namespace orcr {
namespace {

ORCR_ENUM(SkilledProvider, claude, codex);

struct InstalledSkills {
  Strings installed;
  ORCR_FIELDS(InstalledSkills, installed);
};

Result<std::string> skill_text() { return os::read_file(os::data_path("skill/SKILL.md")); }

Result<Path> skill_file(SkilledProvider provider) {
  const bool is_claude = provider == SkilledProvider::claude;
  const auto home = os::variable("HOME");
  const auto own = os::variable(is_claude ? "CLAUDE_CONFIG_DIR" : "CODEX_HOME");
  if (!own && !home) return environment_error("no_home_dir", "HOME is not set; set it");
  return Path(own.value_or(home.value_or("") + (is_claude ? "/.claude" : "/.codex"))) /
         "skills/orcr/SKILL.md";
}

Status install_skill(cli::Tool& tool) {
  const auto only = ORCR_TRY(tool.choice<SkilledProvider>("--agent"));
  const std::string text = ORCR_TRY(skill_text());
  InstalledSkills result;
  for (const SkilledProvider provider : {SkilledProvider::claude, SkilledProvider::codex}) {
    if (only.value_or(provider) != provider) continue;
    const Path file = ORCR_TRY(skill_file(provider));
    ORCR_CHECK(os::make_directories(file.parent_path()));
    // The one that is there may have been edited.
    if (const auto earlier = os::read_file(file); earlier && *earlier != text)
      ORCR_CHECK(os::write_file(file.string() + ".old", *earlier));
    ORCR_CHECK(os::write_file(file, text));
    result.installed.push_back(file);
  }
  tool.result(result, [&](const InstalledSkills&) {
    for (const std::string& file : result.installed) tool.line("installed {}", file);
  });
  return {};
}

Status show_skill(cli::Tool& tool) {
  const std::string text = ORCR_TRY(skill_text());
  tool.result(std::map<std::string, std::string>{{"text", text}}, [&](const auto&) { tool.paragraph(text); });
  return {};
}

}  // namespace
}  // namespace orcr

int main(int argc, char** argv) {
  return orcr::cli::run_tool({.name = "orcr-skill",
                              .summary = "Teach coding agents to use orcr",
                              .verbs = {{"install",
                                         "Install the skill for Claude Code and Codex",
                                         {{"-a,--agent", "PROVIDER", "Only for claude, or codex",
                                           orcr::cli::kChoicesOf<orcr::SkilledProvider>}},
                                         orcr::install_skill},
                                        {"show", "Print it", {}, orcr::show_skill}}},
                             argc, argv);
}
