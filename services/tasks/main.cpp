// orcr-tasks: sole owner of the task database.
#include <clocale>

#include "services/tasks/server.h"

int main() {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // For searching in any letter case.
  return orcr::run_service({"tasks", {"task"}}, [](orcr::Service& service) {
    const orcr::tasks::Server server(service);
    return service.serve();
  });
}
