// orcr-scaffold: starts a TypeScript project that uses the SDK.
#include <algorithm>

#include "common/cli/tool.h"
#include "generated/version.h"

namespace orcr {
namespace {

struct Scaffolded {
  std::string dir;
  Strings files;
  std::string sdk_version = kVersion;
  std::string sdk_spec;
  bool npm_installed = true;
  ORCR_FIELDS(Scaffolded, dir, files, sdk_version, sdk_spec, npm_installed);
};

Status check_node() {
  const auto node = os::run({.argv = {"node", "--version"}});
  if (!node || !node->out.starts_with('v'))
    return environment_error("node_missing", "node is not on PATH; install Node 20 or later");
  if (parse_integer(node->out.substr(1, node->out.find('.') - 1)) < 20) {
    return environment_error("node_too_old",
                             fmt::format("node is {}; install Node 20 or later", trim(node->out)));
  }
  if (!os::find_program("npm", os::variable("PATH").value_or("")))
    return environment_error("npm_missing", "npm is not on PATH; install it");
  return {};
}

std::string package_json(const std::string& sdk_spec) {
  return fmt::format(R"({{
  "private": true,
  "type": "module",
  "scripts": {{ "start": "tsx workflow.ts", "check": "tsc" }},
  "dependencies": {{ "@orcr/sdk": {}, "tsx": "^4.20.0" }},
  "devDependencies": {{ "@types/node": "^20.19.0", "typescript": "~5.9.0" }}
}}
)",
                     wire::to_json(sdk_spec));
}

Status write_project(const Scaffolded& project) {
  const Path dir = project.dir;
  for (const std::string& name : project.files) {
    if (!os::exists(dir / name)) continue;
    return state_conflict("file_exists", (dir / name).string() + " is there already; choose another folder")
        .with("file", name)
        .with("dir", project.dir);
  }
  ORCR_CHECK(os::make_directories(dir));
  for (const std::string& name : project.files) {
    const std::string text = name == "package.json"
                                 ? package_json(project.sdk_spec)
                                 : ORCR_TRY(os::read_file(os::data_path("scaffold") / name));
    ORCR_CHECK(os::write_file(dir / name, text));
  }
  return {};
}

Status scaffold(cli::Tool& tool) {
  ORCR_CHECK(check_node());
  const Scaffolded project{
      .dir = std::filesystem::weakly_canonical(std::filesystem::absolute(tool.value("DIR").value_or("."))),
      .files = {"package.json", "tsconfig.json", "workflow.ts"},
      .sdk_spec = os::variable("ORCR_SDK_SPEC").value_or("file:" + os::data_path("sdk").string())};
  if (Status written = write_project(project); !written) {
    return written.error().code == ErrorCode::state_conflict
               ? written
               : environment_error("scaffold_failed", written.error().message + "; choose another folder");
  }
  tool.hint("Installing with npm...");
  const os::Output npm = ORCR_TRY(os::run(
      {.argv = {"npm", "install", "--install-links=false", "--no-audit", "--no-fund"}, .cwd = project.dir}));
  if (!npm.exit.ok()) {
    return environment_error("npm_install_failed", fmt::format("{}; mend that, then run npm install in {}",
                                                               trim(tail_of(npm.err, 1000)), project.dir));
  }
  tool.result(project, [&](const Scaffolded&) {
    tool.line("wrote {} in {}; run it there with: npm start", join(project.files, ", "), project.dir);
  });
  return {};
}

}  // namespace
}  // namespace orcr

int main(int argc, char** argv) {
  return orcr::cli::run_tool({"orcr-scaffold",
                              "Start a TypeScript project that uses orcr's SDK",
                              {{"DIR?", "", "Where; the default is here"}},
                              orcr::scaffold},
                             argc, argv);
}
