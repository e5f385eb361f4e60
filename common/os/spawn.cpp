// Starting processes. This is vfork and not uv_spawn: tools have no event loop, fork's cost grows with the
// parent, and libuv cannot tie a child's life to its parent's or give it back the descriptor limit.
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/os/process.h"
#include "common/os/resources.h"

namespace orcr::os {
namespace {

std::vector<char*> pointers_to(const Strings& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Strings assignments_of(const std::optional<Environment>& env) {
  Strings assignments;
  if (!env) return assignments;
  for (const auto& [name, value] : *env) assignments.emplace_back(name).append("=").append(value);
  return assignments;
}

// All that the child needs, made beforehand: it shares our memory until it execs, and may not allocate.
struct Launchpad {
  const Command* command;
  const char* program;
  char** argv;
  char** env;
  std::span<const std::pair<int, Fd>> fds;  // Ours are numbered above every one of the child's.
  int parent;
  volatile int failure = 0;
};

[[noreturn]] void become_child(Launchpad& pad) {
  for (int signal = 1; signal < NSIG; ++signal) std::ignore = std::signal(signal, SIG_DFL);
  if (pad.command->own_session) setsid();
  if (pad.command->dies_with_parent && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != pad.parent))
    _exit(1);
  close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
  for (const auto& [theirs, ours] : pad.fds) dup2(ours.get(), theirs);
  restore_descriptor_limit();
  if (pad.command->cwd.empty() || chdir(pad.command->cwd.c_str()) == 0) {
    const sigset_t none{};
    sigprocmask(SIG_SETMASK, &none, nullptr);
    execvpe(pad.program, pad.argv, pad.env);  // The `p` form also runs a script that has no #! line.
  }
  pad.failure = errno;
  _exit(127);
}

Result<ProcessId> fork_and_exec(Launchpad& pad) {
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int pid =
      vfork();  // NOLINT(bugprone-unsafe-functions): posix_spawn cannot do what become_child does.
  if (pid == 0) become_child(pad);
  const int failure = pid < 0 ? errno : pad.failure;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (failure == 0) return identify(pid).value_or(ProcessId{pid});
  if (pid > 0) reap({pid});
  errno = failure;
  const Path& cwd = pad.command->cwd;
  return system_error("run " + std::string(pad.program) + (cwd.empty() ? "" : " in " + cwd.string()));
}

Result<Path> program_of(const Command& command) {
  if (command.argv.empty())
    return invalid_request("command_required", "the command is empty; name a program");
  std::optional<std::string> search_path = variable("PATH");
  if (command.env)
    search_path = command.env->contains("PATH") ? std::optional(command.env->at("PATH")) : std::nullopt;
  const std::string& name = command.argv.front();
  if (auto program = find_program(name, search_path.value_or("/usr/bin:/bin"), command.cwd)) return *program;
  return environment_error("program_missing",
                           "cannot find the program " + name + "; install it, or put it on PATH")
      .with("program", name);
}

int64_t bytes_in(const Fd& file) {
  struct stat info{};
  return fstat(file.get(), &info) == 0 ? info.st_size : 0;
}

// Returns once the child has exited, with whether it overran.
bool hold_to(const Allowance& allowance, ProcessId child, const Fd& out, const Fd& err) {
  constexpr int kMillisBetweenLooks = 50;
  const int64_t deadline = awake_ms() + allowance.time.ms;
  const Fd process = open_process(child);
  bool overran = false;
  for (pollfd exited{process.get(), POLLIN, 0}; process && poll(&exited, 1, kMillisBetweenLooks) <= 0;) {
    const bool is_within = awake_ms() < deadline && bytes_in(out) + bytes_in(err) <= allowance.output_bytes;
    if (is_within || !allowance.may_kill()) continue;
    for (const int pid : descendants_of(child.pid)) overran = kill(pid, SIGKILL) == 0 || overran;
  }
  return overran;
}

}  // namespace

Result<ProcessId> spawn(const Command& command) {
  const Path program = ORCR_TRY(program_of(command));
  const Strings assignments = assignments_of(command.env);
  std::vector<char*> argv = pointers_to(command.argv);
  std::vector<char*> env = pointers_to(assignments);

  const Fd null = ORCR_TRY(open_file("/dev/null", O_RDWR));
  std::map<int, int> wanted = command.fds;
  wanted.insert({{0, null.get()}, {1, null.get()}, {2, null.get()}});
  std::vector<std::pair<int, Fd>> fds;
  for (const auto& [theirs, ours] : wanted) {
    if (!fds.emplace_back(theirs, fcntl(ours, F_DUPFD_CLOEXEC, wanted.rbegin()->first + 1)).second) {
      return system_error("run " + program.string());
    }
  }
  Launchpad pad{&command, program.c_str(), argv.data(), command.env ? env.data() : environ, fds, getpid()};
  return fork_and_exec(pad);
}

Error replace_process(const Strings& argv, const std::optional<Environment>& env) {
  execvpe(argv.front().c_str(), pointers_to(argv).data(),
          env ? pointers_to(assignments_of(env)).data() : environ);
  return system_error("run " + argv.front());
}

// Input and output go through memory files. Pipes would need polling, and would keep this waiting for any
// daemon that the command leaves behind.
Result<Output> run(Command command, std::string_view input, const std::optional<Allowance>& allowance) {
  std::array<Fd, 3> files;
  for (int stream = 0; Fd & file : files) {
    file = Fd(memfd_create("orcr", MFD_CLOEXEC));
    if (!file) return system_error("make a memory file");
    command.fds.emplace(stream++, file.get());
  }
  ORCR_CHECK(write_all(files[0].get(), input));
  lseek(files[0].get(), 0, SEEK_SET);

  const ProcessId child = ORCR_TRY(spawn(command));
  Output output{.overran = allowance && hold_to(*allowance, child, files[1], files[2])};
  output.exit = reap(child);
  for (const auto& [file, text] : {std::pair(&files[1], &output.out), std::pair(&files[2], &output.err)}) {
    lseek(file->get(), 0, SEEK_SET);
    *text = ORCR_TRY(read_all(file->get(), allowance ? SIZE_MAX : kMaxFileBytes));
  }
  return output;
}

}  // namespace orcr::os
