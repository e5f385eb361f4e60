// orcr-shim: the parent of every agent, gate and loop run. It records how the command ended, and leaves no
// process behind.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/os/job.h"
#include "common/wire/node.h"

namespace orcr {
namespace {

// What only the terminal that the shim was started in can say.
constexpr std::array kTerminalVariables = {"TERM", "COLORTERM"};

class Shim {
 public:
  explicit Shim(Path folder) : folder_(std::move(folder)) {
    // The terminal's keys are for the command. They reach the shim too, which never takes them.
    sigset_t all{};
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, nullptr);
    for (const int signal : {SIGCHLD, SIGTERM, SIGHUP}) sigaddset(&awaited_, signal);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (os::variable("HERDR_PANE_ID")) os::set_batch_mode(false);  // Which is meant for herdr alone.
  }

  Status run() {
    // A second shim waits for the first, and then finds nothing to launch.
    state_file_ = ORCR_TRY(os::wait_for_lock(folder_ / os::Job::kStateFile));
    lseek(state_file_.get(), 0, SEEK_END);
    const Path launch_file = folder_ / os::Job::kLaunchFile;
    const auto bytes = os::read_file(launch_file);
    if (!bytes) return {};
    os::JobLaunch launch = ORCR_TRY(wire::unpack<os::JobLaunch>(*bytes));
    state_ = {.shim = os::identify(getpid()).value_or(os::ProcessId{}), .started_at = now()};
    ORCR_CHECK(save());
    state_.stopped = unlink(launch_file.c_str()) < 0;  // See Job::stop.

    if (!state_.stopped) start(launch);
    if (state_.pid != 0) {
      std::ignore = save();
      await_command(launch.timeout);
      end_tree(launch.grace);
    }
    return save();
  }

 private:
  [[nodiscard]] Status save() const { return os::write_all(state_file_.get(), wire::to_json(state_) + "\n"); }

  void start(os::JobLaunch& launch) {
    const auto command = spawn(launch);
    if (command) {
      state_.pid = command->pid;
      state_.pid_started = command->started;
    } else {
      state_.exit = os::Exit{command.error().detail("cause") == "program_missing" ? 127 : 126};
      state_.failure = command.error().message;
    }
  }

  static Result<os::ProcessId> spawn(os::JobLaunch& launch) {
    launch.env.erase(os::kServerMark);
    os::Fd output;
    os::Fd errors;
    std::map<int, int> fds{{0, 0}, {1, 1}, {2, 2}};
    if (launch.output) {
      output = ORCR_TRY(os::open_file(*launch.output, O_WRONLY | O_CREAT | O_APPEND));
      fds = {{1, output.get()}, {2, output.get()}};
    }
    if (launch.errors) {
      errors = ORCR_TRY(os::open_file(*launch.errors, O_WRONLY | O_CREAT | O_APPEND));
      fds[2] = errors.get();
    }
    for (const char* name : kTerminalVariables) {
      if (const auto value = os::variable(name); value && isatty(STDIN_FILENO) == 1)
        launch.env[name] = *value;
    }
    // Without a terminal it gets a session of its own, so that a `kill 0` in it spares the shim.
    return os::spawn({.argv = launch.argv,
                      .cwd = launch.cwd,
                      .env = launch.env,
                      .fds = fds,
                      .own_session = isatty(STDIN_FILENO) == 0});
  }

  // The next signal, or 0 at the deadline.
  [[nodiscard]] int next_signal(std::optional<int64_t> deadline) const {
    while (true) {
      const int64_t left = std::max<int64_t>(0, deadline.value_or(0) - awake_ms());
      const timespec limit{left / 1000, left % 1000 * 1'000'000};
      const int signal = sigtimedwait(&awaited_, nullptr, deadline ? &limit : nullptr);
      if (signal > 0 || errno == EAGAIN) return std::max(signal, 0);
    }
  }

  // False once there are no children at all.
  bool reap_children() {
    int status = 0;
    int pid = 0;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
      if (pid == state_.pid) state_.exit = os::exit_of(status);
    }
    return pid == 0;
  }

  void await_command(std::optional<Duration> timeout) {
    const auto deadline = timeout ? std::optional(awake_ms() + timeout->ms) : std::nullopt;
    int signal = SIGCHLD;
    while (signal == SIGCHLD && !state_.exit) {
      signal = next_signal(deadline);
      reap_children();
    }
    state_.timed_out = signal == 0 && !state_.exit;
    state_.stopped = signal == SIGTERM;
    state_.hung_up = signal == SIGHUP;
  }

  // As subreaper, the shim inherits each orphan, so whatever lives on is beneath it.
  void end_tree(Duration grace) {
    if (!reap_children()) return;
    std::ignore = save();
    signal_tree(SIGTERM);
    signal_tree(SIGCONT);
    const int64_t deadline = awake_ms() + grace.ms;
    while (has_tree() && next_signal(deadline) != 0) {
    }
    while (has_tree()) {
      signal_tree(SIGKILL);
      std::ignore = next_signal(awake_ms() + 100);  // One may have forked just as it was listed.
    }
  }

  bool has_tree() { return reap_children() && !os::descendants_of(getpid()).empty(); }

  static void signal_tree(int signal) {
    for (const int pid : os::descendants_of(getpid())) kill(pid, signal);
  }

  Path folder_;
  os::Fd state_file_;
  sigset_t awaited_{};
  os::JobState state_;
};

}  // namespace
}  // namespace orcr

int main(int argc, char** argv) {
  using namespace orcr;
  const Status status =
      argc == 2 ? Shim(argv[1]).run() : invalid_request("cli_parse", "usage: orcr-shim FOLDER");
  if (!status) std::ignore = os::write_all(STDERR_FILENO, "orcr-shim: " + status.error().message + "\n");
  return status ? 0 : 1;
}
