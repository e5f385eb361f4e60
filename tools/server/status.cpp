#include "tools/server/verbs.h"

namespace orcr::server_tool {
namespace {

void print_report(cli::Tool& tool, const ServerReport& report) {
  const AgentCounts& counts = report.counts;
  cli::Table summary{
      .rows = {{"", "version", report.version},
               {"", "pid", std::to_string(report.pid)},
               {"", "uptime", approximate(millis(report.uptime_ms))},
               {"", "store", report.store},
               {"", "terminal", report.terminal},
               {"", "agents",
                fmt::format("{} live, {} queued, {} blocked", counts.live, counts.queued, counts.blocked)}}};
  cli::Table services{.header = {"", "SERVICE", "PID", "STATE", "RESTARTS"}};
  for (const ServiceStatus& service : report.services) {
    services.rows.push_back({"", service.name, service.pid ? std::to_string(*service.pid) : "-",
                             std::string(name_of(service.state)), std::to_string(service.restarts),
                             service.error.value_or("")});
  }
  tool.write("orcr server\n" + summary.render(true) + "\n" + services.render(true));
  for (const std::string& warning : report.warnings) cli::Tool::warn(warning);
}

Status status(cli::Tool& tool) {
  return tool.show(ServerStatus{}, [&](const ServerReport& report) { print_report(tool, report); });
}

}  // namespace

cli::Verb status_verb() { return {"status", "Report on the server and its services", {}, status}; }

}  // namespace orcr::server_tool
