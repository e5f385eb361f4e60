#include "common/cli/spinner.h"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>

#include "common/base/text.h"
#include "common/base/time.h"
#include "common/os/file.h"

namespace orcr::cli {
namespace {

constexpr std::chrono::milliseconds kFirstFrame{700};
constexpr std::chrono::milliseconds kNextFrame{200};

void spin(const std::stop_token& stop, const std::string& label) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  const auto is_over = [&] { return stop.stop_requested(); };
  const int64_t began = awake_ms();
  size_t frame = 0;
  for (; !alarm.wait_for(lock, stop, frame == 0 ? kFirstFrame : kNextFrame, is_over); ++frame) {
    const int64_t elapsed = (awake_ms() - began) / 1000;
    // Wrapping is off meanwhile, since only one row could be erased.
    std::ignore =
        os::write_all(STDERR_FILENO, fmt::format("\r\x1b[K\x1b[?7l{} {}:{:02} {}\x1b[?7h", "|/-\\"[frame % 4],
                                                 elapsed / 60, elapsed % 60, label));
  }
  if (frame > 0) std::ignore = os::write_all(STDERR_FILENO, "\r\x1b[K");
}

}  // namespace

Spinner::Spinner(std::string label) : thread_(spin, escape_controls(label)) {}

}  // namespace orcr::cli
