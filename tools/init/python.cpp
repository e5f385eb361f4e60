#include "tools/init/python.h"

#include <set>

namespace orcr::init_tool {
namespace {

// -B, since bytecode is keyed by the second in which its source changed, and checkouts can be quicker.
constexpr const char* kPytest = " -B -m pytest";

// The tables of a TOML file, and the dotted name of each key. Values are of no interest.
std::set<std::string> names_in(std::string_view toml) {
  std::set<std::string> names;
  std::string table;
  for (const std::string_view raw : lines_of(without_bom(toml))) {
    const std::string line = replace_all(std::string(trim(raw)), "\"", "");
    if (line.starts_with('[')) {
      table = trim(line.substr(1, line.find(']') - 1));
      names.insert(table);
    } else if (const size_t equals = line.find('='); equals != std::string::npos) {
      names.insert(table + "." + std::string(trim(line.substr(0, equals))));
    }
  }
  return names;
}

std::optional<std::string> test_set_in(const std::set<std::string>& names, const std::string& table) {
  for (const char* name : {"test", "tests", "testing", "dev"}) {
    if (names.contains(table + "." + name)) return name;
  }
  return std::nullopt;
}

}  // namespace

Proposal python_with_uv() {
  return {
      .gate = {std::string("uv run python") + kPytest}, .setup = {"uv sync --frozen"}, .cache = {".venv"}};
}

Proposal python_with_pip(const Path& root) {
  const auto names = names_in(os::read_file(root / "pyproject.toml").value_or(""));
  Proposal proposal{.gate = {std::string(".venv/bin/python") + kPytest},
                    .setup = {"python3 -m venv .venv && echo '*' >.venv/.gitignore"},
                    .cache = {".venv"}};
  std::string wanted;
  // Each worktree installs the package for itself, or its tests would import the one in the user's checkout.
  if (names.contains("build-system") || os::exists(root / "setup.py") ||
      (names.contains("project") && os::exists(root / "src"))) {
    const auto extra = test_set_in(names, "project.optional-dependencies");
    wanted = " -e " + shell_quote(extra ? ".[" + *extra + "]" : ".");
    proposal.cache.emplace_back("**/*.egg-info");
  }
  if (const auto group = test_set_in(names, "dependency-groups")) {
    proposal.setup.emplace_back(".venv/bin/pip install -q 'pip>=25.1'");  // The first to read groups.
    wanted += " --group " + *group;
  }
  for (const char* file :
       {"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "test-requirements.txt"}) {
    if (os::exists(root / file)) wanted.append(" -r ").append(file);
  }
  if (wanted.empty()) return {.gate = {std::string("python3") + kPytest}};
  proposal.setup.push_back(".venv/bin/pip install -q pytest" + wanted);
  return proposal;
}

}  // namespace orcr::init_tool
