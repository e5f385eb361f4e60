// orcr-supervisor: holds the instance lock, and keeps the broker and every service running.
#include <unistd.h>

#include <csignal>

#include "broker/supervisor/supervisor.h"
#include "common/bus/server_control.h"
#include "common/os/resources.h"
#include "common/os/socket.h"

namespace orcr::supervisor {
namespace {

Status supervise(os::Fd& startup_report) {
  ORCR_CHECK(os::require_descriptors());
  const Home home = ORCR_TRY(Home::open());
  for (const Path& folder : {home.run(), home.state(), home.log_file().parent_path()})
    ORCR_CHECK(os::make_directories(folder));
  const os::Fd lock = ORCR_TRY(os::try_lock(home.server_lock()));
  if (!lock) return {};
  os::remove_tree(bus::stop_mark(home));
  CheckedConfig checked = ORCR_TRY(read_config(home));
  ORCR_CHECK(publish_config(home, checked.config));
  os::Fd listener = ORCR_TRY(os::listen_at(home.bus_socket()));
  startup_report = {};

  Service service({"supervisor", {"server"}}, home, checked.config);
  Supervisor supervisor(service, checked.warnings, std::move(listener));
  service.on_notice(
      [&](std::string_view what, const std::string& name) { supervisor.on_notice(what, name); });
  service.on_later<ServerHandshake>([&](const auto&, const auto& reply) { supervisor.handshake(reply); });
  service.on_later<ServerStatus>([&](const auto&, const auto& reply) { supervisor.status(reply); });
  service.on_later<ServerRestart>(
      [&](const auto& request, const auto& reply) { supervisor.restart(request, reply); });
  service.on_later<ServerStop>([&](const ServerStop& request, const Reply<ServerState>& reply) {
    reply(ServerState{"stopping", os::identify(getpid())});
    // Once a later frame has been through the broker and back, so has the reply, and the broker may go.
    service.call(ServiceReport{}, [&, request](const auto&) { supervisor.stop(request.restarting); },
                 {.service = "supervisor"});
  });
  for (const int signal : {SIGTERM, SIGINT, SIGHUP})
    service.loop().on_signal(signal, [&] { supervisor.stop(false); }).detach();
  return service.serve();
}

}  // namespace
}  // namespace orcr::supervisor

int main(int argc, char** argv) {
  using namespace orcr;
  const bool detach = argc > 1 && std::string_view(argv[1]) == "--detach";
  if (const int child = detach ? fork() : 0; child != 0) _exit(child > 0 ? 0 : 1);

  os::Fd startup_report(detach ? bus::kStartupFd : -1);
  Status status = supervisor::supervise(startup_report);
  if (status) return 0;
  Error& error = status.error();
  if (error.code != ErrorCode::environment_error) {
    error = environment_error("server_start_failed", "the server did not start: " + error.message +
                                                         "; mend that, or set ORCR_HOME to another folder");
  }
  std::ignore = detach ? os::write_all(startup_report.get(), wire::pack(error).bytes)
                       : os::write_all(STDERR_FILENO, "error: " + describe(error) + "\n");
  return exit_code_of(error.code);
}
