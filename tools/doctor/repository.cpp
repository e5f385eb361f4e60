// git, orcr.json, and the gate.
#include "common/git/project.h"
#include "tools/doctor/examination.h"

namespace orcr::doctor {
namespace {

Environment environment_for_git() { return os::without_caller_marks(os::current_environment()); }

void check_settings(Examination& exam) {
  const Path root = exam.project->root;
  const std::string edit = "edit orcr.json; see: orcr help orcr.json";
  if (!os::exists(root / kProjectConfigFile)) return exam.fail("gate", "there is no orcr.json", "orcr init");
  const auto checked = read_project_config(root);
  if (!checked) return exam.fail("orcr.json", checked.error().message, edit);
  for (const std::string& warning : checked->warnings) exam.warn("orcr.json", warning, edit);
  exam.settings = checked->config;
}

// An agent's `git add -A` takes whatever git does not ignore.
void check_ignores(Examination& exam, const ProjectConfig& settings) {
  Strings by_products = settings.cache;
  std::erase(by_products, ".venv");  // It is made with a .gitignore of its own.
  if (contains(join(settings.gate, " "), "pytest")) by_products.emplace_back("__pycache__");
  Strings missed;
  for (const std::string& pattern : by_products) {
    const std::string name = replace_all(pattern, "**/", "");
    const auto git =
        os::run({.argv = {"git", "check-ignore", "-q", "--", replace_all(name, "*", "a") + "/a.pyc"},
                 .cwd = exam.project->root,
                 .env = environment_for_git()});
    if (git && git->exit.code == 1) missed.push_back(name);
  }
  if (!missed.empty())
    exam.warn("git", "agents could commit " + join(missed, ", "), "add each to .gitignore, and commit that");
}

}  // namespace

void check_repository(Examination& exam) {
  if (!on_path("git")) return exam.fail("git", "git is not on PATH", "install it: sudo apt-get install git");
  const auto project = git::current_project();
  if (!project) {
    return exam.warn("git", project.error().message.substr(0, project.error().message.find("; ")),
                     "to check git, trust and the gate too, run this in your repository");
  }
  exam.project = *project;
  if (exam.server_runs) {
    std::error_code gone;
    const auto setup =
        exam.tool.call(RepoInspect{*project, std::filesystem::current_path(gone), {}, environment_for_git()});
    if (setup) {
      exam.git = *setup;
      exam.ok("git", fmt::format("work lands on {}, as {} <{}>{}", setup->checked_out.value_or("main"),
                                 setup->author.name, setup->author.email, setup->signs ? ", signed" : ""));
    } else {
      exam.fail("git", setup.error(), "see LIMITS in: orcr help pipeline");
    }
  }
  check_settings(exam);
  if (exam.settings) check_ignores(exam, *exam.settings);
}

void check_gate(Examination& exam) {
  if (!exam.project || !exam.settings) return;
  const Strings& gate = exam.settings->gate;
  if (gate.empty())
    return exam.fail("gate", "orcr.json has no gate",
                     R"(set "gate" to your test command, such as ["make test"])");
  if (exam.tool.has("--quick") || !exam.git) return exam.ok("gate", join(gate, "; ") + " (not run)");

  const std::string branch = exam.git->checked_out.value_or("main");
  const Site site{*exam.project, "doctor", branch, exam.settings->recipe(), *exam.git, environment_for_git()};
  exam.tool.progress("running the gate in a clean worktree; --quick leaves this out");
  const int64_t began = awake_ms();
  const auto result = exam.tool.call(RepoCheck{.site = site, .place = CheckPlace::clean, .commands = gate});
  if (!result) return exam.fail("gate", result.error(), "see: orcr server logs");
  if (result->passed)
    return exam.ok("gate", fmt::format("it passes on a clean checkout of {}, in {}", branch,
                                       approximate({awake_ms() - began})));
  exam.add({"gate", Verdict::problem, "it fails on a clean checkout of " + branch + ", so nothing could land",
            fmt::format(R"({} what it needs, or mend "gate", "setup" or "copy" in orcr.json)",
                        result->inconclusive ? "install" : "commit"),
            result->output});
}

}  // namespace orcr::doctor
