// Starting, finding and ending processes. No shell is ever involved.
#pragma once

#include <functional>

#include "common/base/text.h"
#include "common/base/time.h"
#include "common/os/environment.h"
#include "common/os/file.h"

namespace orcr::os {

// The start time tells a process from a later one that has its pid.
struct ProcessId {
  int pid = 0;
  int64_t started = 0;
  ORCR_FIELDS(ProcessId, pid, started);
  bool operator==(const ProcessId&) const = default;
};

struct Exit {
  int code = 0;  // 128 + signal, if one ended it.
  int signal = 0;
  ORCR_FIELDS(Exit, code, signal);
  [[nodiscard]] bool ok() const { return code == 0; }
};

// "exit status 3" or "signal 9"
std::string to_string(Exit exit);

struct Command {
  Strings argv;                         // argv[0] is looked up on the PATH of `env`.
  Path cwd = {};                        // Empty: ours.
  std::optional<Environment> env = {};  // Unset: ours.
  std::map<int, int> fds = {};          // The child's descriptor, then ours. 0, 1 and 2 default to /dev/null.
  bool own_session = false;
  bool dies_with_parent = false;
};

// The child has default signal handling and the descriptor limit that this process started with. A program
// that is not found is `environment_error`/`program_missing`. The caller must reap it.
Result<ProcessId> spawn(const Command& command);
Exit reap(ProcessId child);
Exit exit_of(int wait_status);

// Becomes the command, and returns only if it cannot.
Error replace_process(const Strings& argv, const std::optional<Environment>& env = {});

struct Output {
  Exit exit;
  std::string out;
  std::string err;
  bool overran = false;
};

// Past either, whatever the command has started is killed. The command itself is left to end in good order.
struct Allowance {
  Duration time;
  int64_t output_bytes = 0;
  std::function<bool()> may_kill = [] { return true; };
};

// Runs it to its end, blocking: for tools, and for a service's offloaded work.
Result<Output> run(Command command, std::string_view input = {},
                   const std::optional<Allowance>& allowance = {});

// A name with a slash is taken as a path from `cwd`.
std::optional<Path> find_program(const std::string& name, std::string_view search_path, const Path& cwd = {});

// Unset if it has exited.
std::optional<ProcessId> identify(int pid);
bool is_alive(ProcessId process);
// Readable once the process has exited. Empty if it already has.
Fd open_process(ProcessId process);
void await_exit(ProcessId process);
void send_signal(ProcessId process, int signal);
// As it was when the process started. Empty if it has exited, or is another user's.
Environment environment_of(int pid);
std::vector<Path> open_files_of(int pid);
std::vector<int> children_of(int pid);
// All that live beneath a process, but for an orcr server and what lives beneath that.
std::vector<int> descendants_of(int pid);

// A thread in batch mode does not take the processor from the one that wakes it. Its children inherit that.
void set_batch_mode(bool on);

// The root of the installed tree: the folder that holds bin/, libexec/ and share/.
const Path& install_root();
Path tool_path(std::string_view name);    // bin/NAME
Path helper_path(std::string_view name);  // libexec/orcr/NAME
Path data_path(std::string_view name);    // share/orcr/NAME

}  // namespace orcr::os
