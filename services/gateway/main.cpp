// orcr-gateway: the JSON-lines socket for SDKs. It translates, and keeps nothing.
#include "common/api/schema.h"
#include "common/git/project.h"
#include "common/os/socket.h"
#include "services/gateway/listener.h"
#include "services/gateway/snapshot.h"

int main() {
  using namespace orcr;
  return run_service({"gateway", {"api", "project"}}, [](Service& service) -> Status {
    const Path path = service.home().api_socket();
    gateway::Listener listener(service, ORCR_TRY(os::listen_at(path)));
    service.on_stop([&] {
      os::remove_tree(path);
      listener.say_goodbye();
    });
    service.on<ApiSchema>([](const ApiSchema&) { return api::schema(); });
    service.on_later<ApiSnapshot>(
        [&](const ApiSnapshot&, const Reply<Snapshot>& reply) { gateway::take_snapshot(service, reply); });
    service.on<ProjectFind>([](const ProjectFind& request) { return git::project_at(request.folder); });
    return service.serve();
  });
}
