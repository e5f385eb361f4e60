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
    service.on_later<TerminalLabel>(
        [&](const auto& request, const auto& reply) { panes.label(request, reply); });
    service.on_later<TerminalMark>(
        [&](const auto& request, const auto& reply) { panes.mark(request, reply); });
    service.on_later<TerminalClose>(
        [&](const auto& request, const auto& reply) { panes.close(request, reply); });
    // The server is private, so the list is empty for ever.
    service.on_later<TerminalStrangers>([](const auto& request, const auto& reply) {
      if (!request.known || !request.known->empty()) reply(StrangerList{});
    });
    return service.serve();
  });
}
