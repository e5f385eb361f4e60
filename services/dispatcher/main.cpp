// The dispatcher service: it decides each task's next step.
#include "services/dispatcher/commands.h"

namespace orcr::dispatch {
namespace {

template <class... Methods>
void offer_each(Service& service, Commands& commands) {
  (service.on_later<Methods>(
       [&](const Methods& request, const auto& reply) { commands.handle(request, reply); }),
   ...);
}

Status serve(Service& service) {
  Roster roster(service, *ORCR_TRY(service.open_store(Roster::migrations())));
  Dispatcher dispatcher(service, roster);
  Commands commands(service, roster, dispatcher);
  offer_each<SwarmStart, SwarmWait, SwarmDirect, SwarmStatus, SwarmCleanup, WorkStart, WorkPreview,
             WorkDecide, WorkCancel, WorkCheckout>(service, commands);
  return service.serve();
}

}  // namespace
}  // namespace orcr::dispatch

int main() { return orcr::run_service({"dispatcher", {"swarm", "work"}}, orcr::dispatch::serve); }
