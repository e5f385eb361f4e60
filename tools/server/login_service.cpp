// enable and disable.
#include "common/os/login_service.h"

#include "tools/server/verbs.h"

namespace orcr::server_tool {
namespace {

struct Enabled {
  std::string status = "enabled";
  std::string unit;
  std::string verify = "systemctl --user status orcr.service";
  bool loaded = false;
  ORCR_FIELDS(Enabled, status, unit, verify, loaded);
};

struct Disabled {
  std::string status = "disabled";
  std::string unit;
  bool removed = false;
  bool unloaded = false;
  ORCR_FIELDS(Disabled, status, unit, removed, unloaded);
};

// systemd.syntax(7) and systemd.unit(5), SPECIFIERS.
std::string unit_word(std::string text) {
  for (const auto& [from, to] : {std::pair("\\", "\\\\"), {"\"", "\\\""}, {"\n", "\\n"}, {"%", "%%"}})
    text = replace_all(std::move(text), from, to);
  return "\"" + text + "\"";
}

bool systemctl(Strings words) {
  words.insert(words.begin(), {"systemctl", "--user"});
  const auto output = os::run({.argv = words});
  return output && output->exit.ok();
}

Status enable(cli::Tool& tool) {
  const Path file = os::unit_file();
  const Path home = ORCR_TRY(tool.home())->root();
  ORCR_CHECK(os::make_directories(file.parent_path()));
  ORCR_CHECK(os::write_file(
      file,
      fmt::format(R"([Unit]
Description=orcr, an orchestrator for AI coding agents

[Service]
ExecStart={} start --foreground
Environment={} {}
Restart=on-failure
# Agents and runs keep going when the server stops.
KillMode=process

[Install]
WantedBy=default.target
)",
                  unit_word(os::tool_path("orcr-server")), unit_word("ORCR_HOME=" + home.string()),
                  unit_word("PATH=" + os::variable("PATH").value_or("/usr/bin:/bin"))),
      os::Sync::yes));
  const bool loaded = systemctl({"daemon-reload"}) && systemctl({"enable", "--now", os::kUnitName});
  tool.result(Enabled{.unit = file, .loaded = loaded}, [&](const Enabled& enabled) {
    tool.line("server enabled: {}\t(check: {})", enabled.unit, enabled.verify);
  });
  if (!loaded)
    cli::Tool::warn(
        "systemd did not load it; once you have a user session, run: systemctl --user enable --now "
        "orcr.service");
  return {};
}

Status disable(cli::Tool& tool) {
  const Path file = os::unit_file();
  const bool was_there = os::exists(file);
  const bool unloaded = was_there && systemctl({"disable", "--now", os::kUnitName});
  os::remove_tree(file);
  if (unloaded) systemctl({"daemon-reload"});
  tool.result(Disabled{.unit = file, .removed = was_there, .unloaded = unloaded},
              [&](const Disabled&) { tool.line("server disabled"); });
  return {};
}

}  // namespace

cli::Verb enable_verb() { return {"enable", "Start the server at login, so that loops fire", {}, enable}; }
cli::Verb disable_verb() { return {"disable", "No longer start it at login", {}, disable}; }

}  // namespace orcr::server_tool
