// orcr-oneshot: stays in a oneshot agent's pane, and runs its command once for each prompt.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "common/os/spool_writer.h"
#include "common/os/streaming.h"

namespace orcr {
namespace {

// Its output is shown in the pane, and kept.
Result<os::Output> run_turn(const Strings& argv, const Path& prompt_file) {
  const os::Fd prompt = ORCR_TRY(os::open_file(prompt_file, O_RDONLY));
  os::Output output;
  const auto keep = [&](int stream, std::string_view bytes) {
    std::ignore = os::write_all(STDOUT_FILENO, bytes);
    std::string& kept = stream == 1 ? output.out : output.err;
    if (kept.size() <= spool::kMaxTextBytes) kept += bytes;
  };
  output.exit = ORCR_TRY(os::run_streaming({.argv = argv, .fds = {{0, prompt.get()}}}, keep));
  return output;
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
