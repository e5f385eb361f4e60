// orcr-agents: owns every agent, from the queue through its turns to its end.
#include "services/agents/leases.h"
#include "services/agents/unmanaged.h"

int main() {
  using namespace orcr;
  using namespace orcr::agents;
  return run_service({"agents", {"agent"}}, [](Service& service) -> Status {
    Records records(*ORCR_TRY(service.open_store(migrations())));
    Fleet fleet(service, records);
    SlowReads slow_reads(service.loop());
    const Desk desk{service, records, fleet, slow_reads};
    const Leases leases(desk);
    offer_admission(desk);
    offer_conversation(desk);
    offer_waiting(desk);
    offer_logs(desk);
    offer_listing(desk);
    offer_ending(desk, leases);
    offer_history(desk);
    follow_unmanaged(desk);
    return service.serve();
  });
}
