// orcr-view: draws the frames of `herdr terminal session observe`, and lets no key through.
#include <poll.h>
#include <sodium.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>

#include "common/os/process.h"
#include "common/wire/node.h"

namespace orcr::view {
namespace {

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  size_t size = 0;
  sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(), text.size(),
                    nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL);
  bytes.resize(size);
  return bytes;
}

// False at the end of the input.
bool read_more(int fd, std::string& bytes) {
  std::array<char, 16384> chunk{};
  const ssize_t count = read(fd, chunk.data(), chunk.size());
  if (count > 0) bytes.append(chunk.data(), count);
  return count > 0;
}

void draw_whole_lines(std::string& lines) {
  const size_t whole = lines.rfind('\n') + 1;
  for (const std::string_view line : lines_of(std::string_view(lines).substr(0, whole))) {
    const auto frame = wire::Document::from_json(line).value_or(wire::Document());
    std::ignore = os::write_all(STDOUT_FILENO, from_base64(frame["bytes"].text()));
  }
  lines.erase(0, whole);
}

// Ctrl-C, or the keys of herdr or of tmux.
bool asks_to_detach(std::string_view keys) {
  return contains(keys, "\003") || contains(keys, "\002q") || contains(keys, "\002d");
}

enum class Ending : uint8_t { detached, resized, closed };

Ending follow(int frames, int signals) {
  std::string lines;
  std::string keys;
  while (true) {
    std::array<pollfd, 3> ready{{{STDIN_FILENO, POLLIN, 0}, {frames, POLLIN, 0}, {signals, POLLIN, 0}}};
    poll(ready.data(), ready.size(), -1);
    if (ready[0].revents != 0) {
      keys = std::string(tail_of(keys, 1));
      if (!read_more(STDIN_FILENO, keys) || asks_to_detach(keys)) return Ending::detached;
    }
    if (ready[1].revents != 0 && !read_more(frames, lines)) return Ending::closed;
    draw_whole_lines(lines);
    if (signalfd_siginfo caught{}; ready[2].revents != 0 && read(signals, &caught, sizeof caught) > 0)
      return caught.ssi_signo == SIGWINCH ? Ending::resized : Ending::detached;
  }
}

// A stream keeps the size that it began with, so each new size gets a new one.
Result<os::Exit> watch(const Strings& observer) {
  sigset_t awaited{};
  for (const int signal : {SIGWINCH, SIGTERM, SIGINT}) sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  const os::Fd signals(signalfd(-1, &awaited, SFD_CLOEXEC));
  while (true) {
    Strings argv = observer;
    if (winsize size{}; ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
      argv.insert(argv.end(), {"--cols", std::to_string(size.ws_col), "--rows", std::to_string(size.ws_row)});
    os::Pipe frames = ORCR_TRY(os::make_pipe());
    const os::ProcessId child = ORCR_TRY(
        os::spawn({.argv = argv, .fds = {{1, frames.writer.get()}, {2, 2}}, .dies_with_parent = true}));
    frames.writer = {};
    const Ending ending = follow(frames.reader.get(), signals.get());
    if (ending == Ending::closed) return os::reap(child);
    kill(child.pid, SIGKILL);
    os::reap(child);
    if (ending == Ending::detached) return os::Exit{};
  }
}

Result<os::Exit> view(const Strings& observer) {
  termios modes{};
  if (tcgetattr(STDIN_FILENO, &modes) < 0) return system_error("read the terminal's modes");
  termios raw = modes;
  cfmakeraw(&raw);
  tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  std::ignore = os::write_all(STDOUT_FILENO, "\x1b[?1049h");  // The alternate screen.
  auto exit = watch(observer);
  std::ignore = os::write_all(STDOUT_FILENO, "\x1b[?2026l\x1b[0m\x1b[?25h\x1b[?1049l");
  tcsetattr(STDIN_FILENO, TCSAFLUSH, &modes);
  return exit;
}

}  // namespace
}  // namespace orcr::view

int main(int argc, char** argv) {
  using namespace orcr;
  const auto exit = argc > 1 ? view::view({argv + 1, argv + argc})
                             : invalid_request("cli_parse", "usage: orcr-view COMMAND...");
  if (!exit) std::ignore = os::write_all(STDERR_FILENO, "orcr-view: " + exit.error().message + "\n");
  return exit ? exit->code : 1;
}
