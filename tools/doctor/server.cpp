// config.json, the server, and the terminal that it gives agents.
#include "common/protocol/server.h"

#include "tools/doctor/examination.h"

namespace orcr::doctor {
namespace {

// A file that was replaced is another file, whatever its version says.
bool runs_our_binaries(const ServerReport& report) {
  std::error_code gone;
  return std::filesystem::equivalent(fmt::format("/proc/{}/exe", report.pid),
                                     os::helper_path("orcr-supervisor"), gone);
}

}  // namespace

void check_server(Examination& exam) {
  const auto home = exam.tool.home();
  if (!home) return exam.fail("server", home.error(), "set ORCR_HOME to a folder of your own");
  const std::string edit = "edit " + (*home)->config_file().string() + "; see: orcr help config";
  const auto checked = read_config(**home);
  if (!checked) return exam.fail("config", checked.error().message, edit);
  exam.config = checked->config;
  for (const std::string& warning : checked->warnings) exam.warn("config", warning, edit);

  const auto started = exam.tool.call(ServerHandshake{});
  const auto report = started ? exam.tool.call(ServerStatus{}) : started.error();
  if (!report) return exam.fail("server", report.error(), "see: orcr server logs");
  exam.server_runs = true;
  const size_t before = exam.findings.size();
  for (const ServiceStatus& service : report->services) {
    if (service.state == ServiceState::running) continue;
    exam.fail("server",
              fmt::format("{} is not running: {}", service.name, service.error.value_or("no reason given")),
              "see `orcr server logs`, then run: orcr server restart " + service.name);
  }
  const auto in_force = published_config(**home);
  if (!runs_our_binaries(*report)) {
    exam.warn("server", "it runs other binaries than this orcr's, of version " + report->version,
              "orcr server restart");
  } else if (in_force && wire::pack(*in_force) != wire::pack(exam.config)) {
    exam.warn("server", "its settings are no longer those of config.json", "orcr server restart");
  }
  if (exam.findings.size() == before)
    exam.ok("server", fmt::format("orcr {}, in {}", report->version, (*home)->root().string()));
}

void check_terminal(Examination& exam) {
  const bool herdr = chosen_terminal(exam.config) == "herdr";
  const auto program = herdr ? find_herdr(exam.config) : on_path("tmux");
  const std::string fix = herdr ? R"(install herdr, or set "terminal" to "tmux" in config.json)"
                                : "install tmux: sudo apt-get install tmux";
  if (!program) return exam.fail("terminal", fmt::format("{} is not on PATH", herdr ? "herdr" : "tmux"), fix);
  const auto version = os::run({.argv = {*program, herdr ? "--version" : "-V"}});
  if (!version || !version->exit.ok()) return exam.fail("terminal", program->string() + " does not run", fix);
  exam.ok("terminal", std::string(trim(version->out)));
}

}  // namespace orcr::doctor
