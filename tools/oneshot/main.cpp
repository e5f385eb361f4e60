// orcr-oneshot: stays in a oneshot agent's pane, and runs its command once for each prompt.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "common/os/process.h"
#include "common/os/spool_writer.h"

namespace orcr {
namespace {

// One of the command's outputs: shown in the pane, and kept.
struct Tee {
  os::Pipe pipe;
  std::string kept;

  // False at the end of the stream, or if nothing is there yet.
  bool copy() {
    std::array<char, 16384> chunk{};
    const ssize_t count = read(pipe.reader.get(), chunk.data(), chunk.size());
    if (count == 0) pipe.reader = {};
    if (count <= 0) return false;
    const std::string_view bytes(chunk.data(), count);
    std::ignore = os::write_all(STDOUT_FILENO, bytes);
    if (kept.size() <= spool::kMaxTextBytes) kept += bytes;
    return true;
  }
};

// It ends when the command does, whatever that leaves in the background.
Result<os::Output> run_turn(const Strings& argv, const Path& prompt_file) {
  const os::Fd prompt = ORCR_TRY(os::open_file(prompt_file, O_RDONLY));
  std::array<Tee, 2> tees;
  for (Tee& tee : tees) {
    tee.pipe = ORCR_TRY(os::make_pipe());
    fcntl(tee.pipe.reader.get(), F_SETFL, O_NONBLOCK);
  }
  const int pid = ORCR_TRY(os::spawn(
      {.argv = argv,
       .fds = {{0, prompt.get()}, {1, tees[0].pipe.writer.get()}, {2, tees[1].pipe.writer.get()}}}));
  const os::Fd process = os::open_process(os::identify(pid).value_or(os::ProcessId{}));
  for (bool running = static_cast<bool>(process); running;) {
    std::array<pollfd, 3> ready{{{tees[0].pipe.reader.get(), POLLIN, 0},
                                 {tees[1].pipe.reader.get(), POLLIN, 0},
                                 {process.get(), POLLIN, 0}}};
    poll(ready.data(), ready.size(), -1);
    running = ready[2].revents == 0;
    for (Tee& tee : tees) tee.copy();
  }
  for (Tee& tee : tees) {
    for (int chunks = 0; chunks < 64 && tee.copy(); ++chunks) {  // At most what a pipe can hold.
    }
  }
  return os::Output{os::reap(pid), std::move(tees[0].kept), std::move(tees[1].kept)};
}

bool take_interrupt(const sigset_t& interrupt) {
  const timespec at_once{};
  return sigtimedwait(&interrupt, nullptr, &at_once) > 0;
}

Status serve_prompts(const Strings& argv, const Path& folder) {
  sigset_t interrupt{};
  sigaddset(&interrupt, SIGINT);
  sigprocmask(SIG_BLOCK, &interrupt, nullptr);
  mkfifo((folder / spool::kWakeFifo).c_str(), 0600);
  const os::Fd wake = ORCR_TRY(os::open_file(folder / spool::kWakeFifo, O_RDWR));
  const Path prompt_file = os::variable("ORCR_PROMPT_FILE").value_or("");
  ORCR_CHECK(spool::append(folder, {.kind = spool::Kind::ready}));

  while (true) {
    if (rename((folder / spool::kNextPrompt).c_str(), prompt_file.c_str()) < 0) {
      if (char byte = 0; read(wake.get(), &byte, 1) < 0) return system_error("wait for a prompt");
      continue;
    }
    take_interrupt(interrupt);
    ORCR_CHECK(spool::append(folder, {.kind = spool::Kind::accepted}));
    os::Output output = ORCR_TRY(run_turn(argv, prompt_file));
    if (take_interrupt(interrupt)) {
      ORCR_CHECK(spool::append(folder, {.kind = spool::Kind::interrupted}));
    } else if (!output.exit.ok()) {
      const std::string_view last_words = trim(tail_of(output.err.empty() ? output.out : output.err, 2000));
      return server_error("failed", "its command ended with " + to_string(output.exit) +
                                        (last_words.empty() ? "" : ": ") + std::string(last_words));
    } else if (output.out.size() > spool::kMaxTextBytes) {
      return server_error("failed", "its response is over the limit of 32 MiB; have it write a file");
    } else {
      ORCR_CHECK(spool::append(folder, {.kind = spool::Kind::done, .text = std::move(output.out)}));
    }
  }
}

}  // namespace
}  // namespace orcr

int main(int argc, char** argv) {
  using namespace orcr;
  const auto folder = spool::own_folder();
  const Status ended = folder ? serve_prompts({argv + 1, argv + argc}, *folder) : folder.error();
  std::ignore = os::write_all(STDERR_FILENO, ended.error().message + "\n");
  return 1;
}
