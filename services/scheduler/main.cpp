// orcr-scheduler: runs commands on a schedule.
#include "services/scheduler/methods.h"

int main() {
  using namespace orcr;
  using namespace orcr::scheduler;
  return run_service({"scheduler", {"loop"}}, [](Service& service) -> Status {
    Ledger ledger(*ORCR_TRY(service.open_store(migrations())), service.home());
    Runner runner(service, ledger);
    Clock clock(service, ledger, runner);
    SlowReads slow_reads(service.loop());
    const Parts parts{service, ledger, runner, clock, slow_reads};
    offer_loops(parts);
    offer_runs(parts);
    offer_logs(parts);
    return service.serve();
  });
}
