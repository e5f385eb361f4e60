// orcr-reaper: parks, reaps and times out agents, and prunes their history.
#include "services/reaper/reaper.h"

int main() {
  using namespace orcr;
  return run_service({"reaper", {}}, [](Service& service) {
    reaper::Reaper reaper(service);
    // Most agents change several times in a moment, and many end within it.
    constexpr Duration kGathering = millis(200);
    service.on_events(
        {"agent.created", "agent.status_changed", "attach.*"},
        [&](const auto& events) { reaper.on_events(events); }, kGathering);
    return service.serve();
  });
}
