#include "services/herdr/report.h"

#include "common/protocol/server.h"
#include "services/herdr/session.h"

namespace orcr::herdr {
namespace {

// Each line is "NAME: STATE (PATH)".
std::map<std::string, wire::Object> integrations_of(const Path& program) {
  const std::string lines =
      "\n" + os::run({.argv = {program, "integration", "status"}}).value_or(os::Output{}).out;
  std::map<std::string, wire::Object> integrations;
  for (const std::string_view provider : kBuiltInProviders) {
    const std::string name(provider);
    integrations[name] = object_of({{"herdr", contains(lines, "\n" + name + ": current")}});
  }
  return integrations;
}

}  // namespace

wire::Object report(const Config& config) {
  const auto program = find_herdr(config);
  if (!program) return {};
  const Path socket = folder_of(config.herdr.session) / kSocketFile;
  HerdrStatus status{.bin = program->string(), .socket = socket.string(), .session = config.herdr.session};
  if (const auto api = Api::greet(socket)) {
    status.session_running = true;
    status.reachable = api->protocol() >= kOldestProtocol;
    status.version = api->version();
    status.protocol = api->protocol();
  }
  return object_of({{"herdr", status}, {"integrations", integrations_of(*program)}});
}

}  // namespace orcr::herdr
