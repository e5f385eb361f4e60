// orcr-tmux: the terminal bridge to a private tmux server.
#include "common/service/service.h"
#include "services/tmux/panes.h"

int main() {
  using namespace orcr;
  return run_service({"tmux", {"terminal"}}, [](Service& service) {
    tmux::Control control(service.loop(), service.home());
    tmux::Panes panes(control);
    service.on_later<TerminalSpawn>(
        [&](const auto& request, const auto& reply) { panes.spawn(request, reply); });
    service.on_later<TerminalWrite>(
        [&](const auto& request, const auto& reply) { panes.write(request, reply); });
    service.on_later<TerminalRead>(
        [&](const auto& request, const auto& reply) { panes.read(request, reply); });
    service.on_later<TerminalMove>(
        [&](const auto& request, const auto& reply) { panes.move(request, reply); });
    service.on_later<TerminalAttach>(
        [&](const auto& request, const auto& reply) { panes.attach(request, reply); });
    return service.serve();
  });
}
