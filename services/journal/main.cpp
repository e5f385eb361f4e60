// orcr-journal: gives every event its place in one sequence, and replays from any cursor.
#include "common/service/service.h"
#include "services/journal/journal.h"

int main() {
  using namespace orcr;
  return run_service({"journal", {"journal"}}, [](Service& service) -> Status {
    journal::Journal journal(*ORCR_TRY(service.open_store(journal::migrations())),
                             service.config().timings.keep_history);
    service.on<JournalAppend>([&](const JournalAppend& request) { return journal.append(request); });
    service.on_later<JournalRead>(
        [&](const JournalRead& request, const auto& reply) { journal.read(request, reply); });
    return service.serve();
  });
}
