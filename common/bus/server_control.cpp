#include "common/bus/server_control.h"

#include <poll.h>

#include "common/wire/node.h"

namespace orcr::bus {

bool server_is_running(const Home& home) { return os::is_locked(home.server_lock()); }

Error stopped_error() {
  return environment_error("server_unreachable", "the server was stopped; run the command again to start it");
}

Environment server_environment(const Home& home) {
  Environment environment = os::without_caller_marks(os::current_environment());
  environment["ORCR_HOME"] = home.root();
  environment[os::kServerMark] = "1";
  return environment;
}

Status start_server(const Home& home) {
  const auto failed = [](const std::string& why) {
    return environment_error("server_start_failed",
                             "the server did not start: " + why + "; see: orcr server logs");
  };
  os::Pipe report = ORCR_TRY(os::make_pipe());
  const auto starter = os::spawn({.argv = {os::helper_path("orcr-supervisor"), "--detach"},
                                  .cwd = "/",
                                  .env = server_environment(home),
                                  .fds = {{kStartupFd, report.writer.get()}},
                                  .own_session = true});
  if (!starter) return failed(starter.error().message);
  report.writer = {};
  if (const os::Exit exit = os::reap(*starter); !exit.ok())
    return failed("the supervisor ended with " + to_string(exit));

  pollfd readable{report.reader.get(), POLLIN, 0};
  if (poll(&readable, 1, static_cast<int>(seconds(15).ms)) == 0) return failed("it took over 15 seconds");
  const std::string error = ORCR_TRY(os::read_all(report.reader.get()));
  if (error.empty()) return {};
  return ORCR_TRY(wire::unpack<Error>(error));
}

}  // namespace orcr::bus
