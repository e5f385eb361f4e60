// Starting the server, and telling whether it runs.
#pragma once

#include "common/os/home.h"
#include "common/os/process.h"

namespace orcr::bus {

// The descriptor on which a detached supervisor reports: it closes it once the bus listens, or writes an
// Error.
inline constexpr int kStartupFd = 3;
// The broker's listening socket, which the supervisor keeps open across the broker's restarts.
inline constexpr int kListenerFd = 3;

bool server_is_running(const Home& home);

// There from a deliberate stop until the next start, so that a command in mid-work does not undo the stop.
inline Path stop_mark(const Home& home) { return home.run() / "stopped"; }
Error stopped_error();

// What the server runs with: ours, less whatever ties us to a terminal, an agent or a repository.
Environment server_environment(const Home& home);

// Starts one, apart from this process tree. If another wins the race, that is a success too.
Status start_server(const Home& home);

}  // namespace orcr::bus
