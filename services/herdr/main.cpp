// orcr-herdr: the terminal bridge to herdr.
#include "common/protocol/server.h"
#include "services/herdr/lookout.h"
#include "services/herdr/panes.h"
#include "services/herdr/report.h"

int main() {
  using namespace orcr;
  return run_service({"herdr", {"terminal"}}, [](Service& service) {
    herdr::Sessions sessions(service.loop());
    herdr::Panes panes(service, sessions);
    herdr::Lookout lookout(service, sessions);
    service.on_later<ServiceReport>([&](const auto&, const auto& reply) {
      service.loop().offload([&] { return herdr::report(service.config()); }, reply);
    });
    return service.serve();
  });
}
