#include "common/os/job.h"

#include <unistd.h>

#include <csignal>

#include "common/wire/node.h"

namespace orcr::os {

Status Job::prepare(const JobLaunch& launch) const {
  ORCR_CHECK(make_directories(folder_));
  return write_file(folder_ / kLaunchFile, wire::pack(launch).bytes);
}

bool Job::is_prepared() const { return os::exists(folder_ / kLaunchFile); }

Strings Job::shim_command() const { return {helper_path("orcr-shim"), folder_}; }

std::optional<JobState> Job::state() const {
  const std::string text = read_file(folder_ / kStateFile).value_or("");
  // The last line may be only half written.
  for (auto lines = lines_of(text); !lines.empty(); lines.pop_back()) {
    if (auto state = wire::from_json<JobState>(lines.back())) return std::move(*state);
  }
  return std::nullopt;
}

// The shim writes its state, then deletes the launch file, and goes on only if that worked. So either this
// deletes the file and nothing starts, or the state is there to be read.
std::optional<ProcessId> Job::stop() const {
  unlink((folder_ / kLaunchFile).c_str());
  const auto current = state();
  if (!current || !is_alive(current->shim)) return std::nullopt;
  send_signal(current->shim, SIGTERM);
  send_signal(current->shim, SIGCONT);
  return current->shim;
}

void Job::kill_orphans() const {
  const auto last = state();
  if (!last || !is_alive({last->pid, last->pid_started})) return;
  for (const int pid : descendants_of(last->pid)) kill(pid, SIGKILL);
  kill(last->pid, SIGKILL);
}

}  // namespace orcr::os
