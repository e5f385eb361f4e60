// orcr-tap: runs a provider on a terminal of its own, and copies the state that it reports there to the
// agent's spool. No bridge could: herdr does not give out a pane's raw output.
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "common/os/process.h"
#include "common/os/spool_writer.h"
#include "tools/tap/osc_scanner.h"

namespace orcr::tap {
namespace {

class Relay {
 public:
  Relay(Path folder, std::string prefix, int inner)
      : folder_(std::move(folder)), prefix_(std::move(prefix)), inner_(inner) {}

  void run(int signals) {
    while (true) {
      // Input waits here while the provider is not reading, so that its output still flows.
      const auto inner_events = static_cast<short>(typed_.empty() ? POLLIN : POLLIN | POLLOUT);
      std::array<pollfd, 3> ready{
          {{typed_.empty() ? STDIN_FILENO : -1, POLLIN, 0}, {inner_, inner_events, 0}, {signals, POLLIN, 0}}};
      poll(ready.data(), ready.size(), -1);
      if (ready[0].revents != 0 && !read_into(STDIN_FILENO, typed_)) return;
      if (const ssize_t taken = write(inner_, typed_.data(), typed_.size()); taken > 0)
        typed_.erase(0, taken);
      if ((ready[1].revents & ~POLLOUT) != 0 && !show_output()) return;
      if (signalfd_siginfo caught{}; ready[2].revents != 0 && read(signals, &caught, sizeof caught) > 0) {
        if (caught.ssi_signo == SIGCHLD) return;
        if (winsize size{}; ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0) ioctl(inner_, TIOCSWINSZ, &size);
      }
    }
  }

 private:
  static bool read_into(int fd, std::string& bytes) {
    bytes.resize(16384);
    const ssize_t count = read(fd, bytes.data(), bytes.size());
    bytes.resize(std::max<ssize_t>(count, 0));
    return count > 0 || (count < 0 && errno == EAGAIN);
  }

  bool show_output() {
    std::string bytes;
    if (!read_into(inner_, bytes)) return false;
    for (const std::string& sequence : scanner_.feed(bytes)) {
      if (sequence.starts_with(prefix_) && std::exchange(last_, sequence) != sequence) {
        std::ignore = spool::append(folder_, {.kind = spool::Kind::terminal, .text = sequence});
      }
    }
    return os::write_all(STDOUT_FILENO, bytes).has_value();
  }

  Path folder_;
  std::string prefix_;
  int inner_;
  std::string typed_;
  std::string last_;
  OscScanner scanner_;
};

Result<os::Exit> tap(const std::string& prefix, const Strings& argv) {
  const Path folder = ORCR_TRY(spool::own_folder());
  termios modes{};
  winsize size{};
  if (tcgetattr(STDIN_FILENO, &modes) < 0 || ioctl(STDIN_FILENO, TIOCGWINSZ, &size) < 0)
    return system_error("read the terminal's modes");

  const os::Fd errors(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3));
  int inner = -1;
  const int child = forkpty(&inner, nullptr, &modes, &size);
  if (child < 0) return system_error("open a terminal");
  if (child == 0) {
    dup2(errors.get(), STDERR_FILENO);
    return os::replace_process(argv);
  }

  // The shim sends TERM to the provider itself, which needs its terminal until it has exited.
  std::ignore = std::signal(SIGTERM, SIG_IGN);
  sigset_t signals{};
  for (const int signal : {SIGWINCH, SIGCHLD}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  cfmakeraw(&modes);
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  fcntl(inner, F_SETFL, O_NONBLOCK);
  Relay(folder, prefix, inner).run(os::Fd(signalfd(-1, &signals, SFD_CLOEXEC)).get());
  close(inner);
  return os::reap({child});
}

}  // namespace
}  // namespace orcr::tap

int main(int argc, char** argv) {
  using namespace orcr;
  const auto exit = argc > 2 ? tap::tap(argv[1], {argv + 2, argv + argc})
                             : invalid_request("cli_parse", "usage: orcr-tap PREFIX COMMAND...");
  if (!exit) std::ignore = os::write_all(STDERR_FILENO, exit.error().message + "\n");
  return exit ? exit->code : 126;
}
