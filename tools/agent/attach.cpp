#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

struct Attached {
  std::string uuid;
  std::string path;
  bool attached = true;
  bool takeover = false;
  ORCR_FIELDS(Attached, uuid, path, attached, takeover);
};

Result<os::Exit> watch_pane(cli::Tool& tool, const AttachLease& lease) {
  // The viewer draws on the terminal that it reads from, which leaves stdout for the result.
  const os::ProcessId child = ORCR_TRY(os::spawn({.argv = lease.command, .fds = {{0, 0}, {1, 0}, {2, 2}}}));
  const os::Fd viewer = os::open_process(child);
  pollfd exited{viewer.get(), POLLIN, 0};
  while (viewer &&
         poll(&exited, 1, static_cast<int>(std::clamp<int64_t>(lease.ttl_ms / 2, 1, 3'600'000))) <= 0) {
    std::ignore = tool.call(AttachHeartbeat{lease.lease_id});
  }
  return os::reap(child);
}

Status attach(cli::Tool& tool) {
  const AttachLease lease =
      ORCR_TRY(tool.call(AttachPrepare{tool.values("TARGET").front(), tool.has("--takeover"), getpid()}));
  tool.progress("");  // The viewer has the terminal.
  const auto exit =
      isatty(STDIN_FILENO) == 1
          ? watch_pane(tool, lease)
          : environment_error("terminal_missing",
                              "attach needs a terminal; to read the pane, use: orcr agent screen");
  ORCR_CHECK(tool.call(AttachRelease{lease.lease_id}));
  if (!exit) return exit.error();
  if (!exit->ok())
    return server_error("attach_failed",
                        lease.command.front() + " ended with " + to_string(*exit) + "; check TERM");
  tool.result(Attached{lease.uuid, lease.path, true, lease.takeover},
              [&](const Attached&) { tool.line("detached {}", lease.path); });
  return {};
}

}  // namespace

cli::Verb attach_verb() {
  return {"attach",
          "Watch an agent's pane",
          {kTarget, {"--takeover", "", "Let your keystrokes through"}},
          attach};
}

}  // namespace orcr::agent_tool
