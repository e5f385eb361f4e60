#include "common/os/process.h"

#include <poll.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/os/resources.h"

namespace orcr::os {

std::string to_string(Exit exit) {
  return exit.signal != 0 ? "signal " + std::to_string(exit.signal)
                          : "exit status " + std::to_string(exit.code);
}

Exit exit_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {128 + WTERMSIG(wait_status), WTERMSIG(wait_status)};
  return {WEXITSTATUS(wait_status), 0};
}

Exit reap(ProcessId child) {
  int status = 0;
  while (waitpid(child.pid, &status, 0) < 0) {
    if (errno != EINTR) return {.code = 255};  // Someone else reaped it: unknown, so no success.
  }
  return exit_of(status);
}

std::optional<Path> find_program(const std::string& name, std::string_view search_path, const Path& cwd) {
  const auto folders = contains(name, "/") ? std::vector<std::string_view>{""} : split(search_path, ':');
  for (const std::string_view folder : folders) {
    std::error_code error;
    Path file = std::filesystem::absolute(cwd / folder / name, error);
    if (access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file, error)) return file;
  }
  return std::nullopt;
}

std::optional<ProcessId> identify(int pid) {
  const auto stat = read_file("/proc/" + std::to_string(pid) + "/stat");
  if (!stat || !contains(*stat, ") ")) return std::nullopt;
  // proc(5), counting from the state, which follows a name that may hold anything.
  const auto fields = split(std::string_view(*stat).substr(stat->rfind(") ") + 2), ' ');
  constexpr size_t kThreads = 17;
  constexpr size_t kStartTime = 19;
  if (fields.size() <= kStartTime || (contains("ZX", fields[0]) && fields[kThreads] == "1"))
    return std::nullopt;
  return ProcessId{pid, parse_integer(fields[kStartTime]).value_or(0)};
}

bool is_alive(ProcessId process) { return identify(process.pid) == process; }

Fd open_process(ProcessId process) {
  Fd handle(static_cast<int>(syscall(SYS_pidfd_open, process.pid, 0)));
  watch_descriptors(handle.get());
  return is_alive(process) ? std::move(handle) : Fd();
}

void await_exit(ProcessId process) {
  const Fd handle = open_process(process);
  pollfd exited{handle.get(), POLLIN, 0};
  while (handle && poll(&exited, 1, -1) < 0 && errno == EINTR) {
  }
}

void send_signal(ProcessId process, int signal) {
  if (const Fd handle = open_process(process))
    syscall(SYS_pidfd_send_signal, handle.get(), signal, nullptr, 0);
}

Environment environment_of(int pid) {
  const std::string bytes = read_file("/proc/" + std::to_string(pid) + "/environ").value_or("");
  Environment environment;
  for (const std::string_view entry : split(bytes, '\0')) {
    if (const size_t equals = entry.find('='); equals != std::string_view::npos)
      environment.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return environment;
}

std::vector<Path> open_files_of(int pid) {
  std::vector<Path> files;
  for (const Path& link : entries_of("/proc/" + std::to_string(pid) + "/fd")) {
    std::error_code closed;
    if (Path file = std::filesystem::read_symlink(link, closed); !closed) files.push_back(std::move(file));
  }
  return files;
}

std::vector<int> children_of(int pid) {
  std::vector<int> children;
  for (const Path& thread : entries_of("/proc/" + std::to_string(pid) + "/task")) {
    const std::string list = read_file(thread / "children").value_or("");
    for (const std::string_view word : split(list, ' ')) {
      if (const auto child = parse_integer(word)) children.push_back(static_cast<int>(*child));
    }
  }
  return children;
}

std::vector<int> descendants_of(int pid) {
  std::vector<int> found;
  for (const int child : children_of(pid)) {
    if (environment_of(child).contains(kServerMark)) continue;
    found.push_back(child);
    for (const int below : descendants_of(child)) found.push_back(below);
  }
  return found;
}

void set_batch_mode(bool on) {
  const sched_param no_priority{};
  if (sched_getscheduler(0) == (on ? SCHED_OTHER : SCHED_BATCH))
    sched_setscheduler(0, on ? SCHED_BATCH : SCHED_OTHER, &no_priority);
}

const Path& install_root() {
  static const Path root = [] {
    const Path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    return folder.filename() == "orcr" ? folder.parent_path().parent_path() : folder.parent_path();
  }();
  return root;
}

Path tool_path(std::string_view name) { return install_root() / "bin" / name; }
Path helper_path(std::string_view name) { return install_root() / "libexec/orcr" / name; }
Path data_path(std::string_view name) { return install_root() / "share/orcr" / name; }

}  // namespace orcr::os
