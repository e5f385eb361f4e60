// orcr-reaper: parks, reaps and times out agents, and prunes their history.
#include "services/reaper/reaper.h"

int main() {
  using namespace orcr;
  return run_service({"reaper", {}}, [](Service& service) {
    reaper::Reaper reaper(service);
    service.on_events({"agent.created", "agent.status_changed", "attach.*"},
                      [&](const auto& events) { reaper.on_events(events); });
    return service.serve();
  });
}
