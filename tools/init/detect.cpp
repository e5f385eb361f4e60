#include "tools/init/detect.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/os/process.h"
#include "common/wire/node.h"
#include "tools/init/python.h"

namespace orcr::init_tool {
namespace {

void append(Strings& list, const Strings& more) { list.insert(list.end(), more.begin(), more.end()); }

bool is_installed(std::string_view program) {
  return os::find_program(std::string(program), os::variable("PATH").value_or("")).has_value();
}

class Survey {
 public:
  explicit Survey(Path root) : root_(std::move(root)) {}

  Proposal take() {
    if (has("Cargo.toml")) cargo();
    if (has("go.mod") || has("go.work")) go();
    if (has("package.json")) node();
    if (is_python()) python();
    // These two often only wrap the others.
    if (found_.gate.empty() && has("CMakeLists.txt")) cmake();
    if (found_.gate.empty()) make();
    quality_gate();
    if (has(".env")) found_.copy = {".env"};
    return found_;
  }

 private:
  [[nodiscard]] bool has(const char* name) const { return os::exists(root_ / name); }
  [[nodiscard]] std::string text_of(const char* name) const {
    return os::read_file(root_ / name).value_or("");
  }

  void add(const Proposal& part) {
    for (const auto list :
         {&Proposal::kinds, &Proposal::gate, &Proposal::setup, &Proposal::cache, &Proposal::protected_}) {
      append(found_.*list, part.*list);
    }
  }

  static Strings cargo_gate(const std::string& crates) {
    Strings gate = {is_installed("cargo-nextest") ? "cargo nextest run " + crates + " --no-tests=pass"
                                                  : "cargo test " + crates};
    if (is_installed("cargo-clippy"))
      gate.push_back("cargo clippy " + crates + " --all-targets -- -D warnings");
    return gate;
  }

  void cargo() {
    add({.kinds = {"Cargo"},
         .gate = cargo_gate("--workspace"),
         .setup = {"cargo fetch"},
         .cache = {"target"},
         .protected_ = {"clippy.toml", ".clippy.toml", "rustfmt.toml", ".rustfmt.toml", "deny.toml",
                        ".cargo/config*", ".config/nextest.toml"}});
    if (!contains(text_of("Cargo.toml"), "[workspace]")) return;
    found_.area_gate = cargo_gate("-p \"$ORCR_AREA\"");
    found_.allow_tools = {"Read(./**)", "Edit(./**)"};
    for (const char* verb : {"build", "check", "clippy", "fmt", "nextest", "test"})
      found_.allow_tools.push_back("Bash(cargo " + std::string(verb) + ":*)");
  }

  void go() {
    // At the root of a workspace, ./... matches no module.
    const std::string packages = has("go.work") ? "$(go list -m -f '{{.Path}}/...')" : "./...";
    add({.kinds = {"Go"},
         .gate = {"go vet " + packages, "go test " + packages},
         .setup = {"go mod download"},
         .protected_ = {".golangci.*"}});
  }

  void node() {
    const auto manifest = wire::Document::from_json(text_of("package.json")).value_or(wire::Document());
    const bool pnpm = has("pnpm-lock.yaml") || has("pnpm-workspace.yaml") ||
                      manifest["packageManager"].text().starts_with("pnpm");
    const std::string tool = pnpm ? "pnpm" : "npm";
    std::string install = has("package-lock.json") ? "npm ci" : "npm install --no-package-lock";
    if (pnpm)
      install = has("pnpm-lock.yaml") ? "pnpm install --frozen-lockfile" : "pnpm install --no-lockfile";
    add({.kinds = {tool},
         .setup = {install},
         .cache = {"**/node_modules"},
         .protected_ = {"package.json#scripts", ".eslintrc*", "eslint.config.*", "biome.json",
                        "jest.config.*", "vitest.config.*", ".mocharc*"}});
    for (const char* script : {"lint", "typecheck", "test"}) {
      const std::string_view command = manifest["scripts"][script].text();
      if (command.empty() || contains(command, "no test specified")) continue;
      found_.gate.push_back(
          fmt::format("{} {}{}", tool, script == std::string_view("test") ? "" : "run ", script));
    }
  }

  [[nodiscard]] bool is_python() const {
    if (has("pyproject.toml") || has("setup.py") || has("requirements.txt") || has("pytest.ini")) return true;
    std::error_code missing;
    return found_.kinds.empty() && !has("CMakeLists.txt") && !has("Makefile") &&
           std::ranges::any_of(std::array{root_, root_ / "tests", root_ / "test"}, [&](const Path& folder) {
             return std::ranges::any_of(
                 std::filesystem::directory_iterator(folder, missing), [](const Path& file) {
                   return file.extension() == ".py" && contains(file.stem().native(), "test");
                 });
           });
  }

  void python() {
    const bool uv = has("uv.lock") && is_installed("uv");
    add({.kinds = {uv ? "uv" : "Python"},
         .protected_ = {"pytest.ini", "tox.ini", "conftest.py", ".flake8", "ruff.toml", ".ruff.toml",
                        "mypy.ini"}});
    add(uv ? python_with_uv() : python_with_pip(root_));
  }

  void cmake() {
    add({.kinds = {"CMake"},
         .gate = {"cmake -S . -B build", "cmake --build build --parallel \"$(nproc)\"",
                  "ctest --test-dir build --output-on-failure"},
         .cache = {"build"},
         .protected_ = {".clang-tidy", ".clang-format", "CTestCustom.cmake"}});
  }

  void make() {
    const std::string makefile = "\n" + text_of("GNUmakefile") + text_of("Makefile") + text_of("makefile");
    for (const char* target : {"test", "check"}) {
      if (!contains(makefile, fmt::format("\n{}:", target)) &&
          !contains(makefile, fmt::format("\n{} :", target)))
        continue;
      return add({.kinds = {"Make"}, .gate = {fmt::format("make {}", target)}});
    }
  }

  void quality_gate() {
    for (const char* script : {"quality_gate.sh", "scripts/quality_gate.sh"}) {
      if (!has(script)) continue;
      found_.gate = {
          fmt::format("{}{}", access((root_ / script).c_str(), X_OK) == 0 ? "./" : "bash ", script)};
      found_.area_gate.clear();
      return add({.kinds = {script}, .protected_ = {script}});
    }
  }

  Path root_;
  Proposal found_;
};

std::string json_list(const Strings& items) {
  Strings quoted;
  for (const std::string& item : items) quoted.push_back(wire::to_json(item));
  const std::string one_line = "[" + join(quoted, ", ") + "]";
  return one_line.size() <= 90 ? one_line : "[\n    " + join(quoted, ",\n    ") + "\n  ]";
}

}  // namespace

Proposal propose(const Path& root, const Config& config) {
  Proposal proposal = Survey(root).take();
  const std::string& usual = config.defaults.agent;
  const auto* other = std::ranges::find_if(kBuiltInProviders, is_installed);
  if (!config.providers.contains(usual) && !is_installed(usual) && other != kBuiltInProviders.end())
    proposal.agent = *other;
  return proposal;
}

std::string render(const Proposal& proposal) {
  Strings keys;
  const auto add = [&](const char* key, const Strings& list) {
    keys.push_back(fmt::format("\"{}\": {}", key, json_list(list)));
  };
  add("gate", proposal.gate);
  if (!proposal.area_gate.empty()) add("area_gate", proposal.area_gate);
  add("setup", proposal.setup);
  add("copy", proposal.copy);
  add("cache", proposal.cache);
  add("protected", proposal.protected_);
  Strings worker;
  if (proposal.agent) worker.push_back(R"("agent": )" + wire::to_json(*proposal.agent));
  if (!proposal.allow_tools.empty()) worker.push_back(R"("allow_tools": )" + json_list(proposal.allow_tools));
  if (!worker.empty()) keys.push_back(R"("worker": {)" + join(worker, ", ") + "}");
  return "{\n  " + join(keys, ",\n  ") + "\n}\n";
}

}  // namespace orcr::init_tool
