#include "services/repo/outcome.h"

#include <fmt/format.h>

namespace orcr::repo {
namespace {

constexpr int64_t kMaxOutputBytes = int64_t{256} << 20;
constexpr size_t kOutputHead = 3000;
constexpr size_t kOutputTail = 10'000;

// A compiler's first error is at the start, and a test runner's summary at the end.
std::string excerpt_of(const Path& file) {
  const auto size = static_cast<size_t>(os::size_of(file));
  if (size <= kOutputHead + kOutputTail) return os::read_range(file, 0, size).value_or("");
  const std::string head = os::read_range(file, 0, kOutputHead + 4).value_or("");
  const std::string tail =
      os::read_range(file, static_cast<int64_t>(size - kOutputTail - 4), kOutputTail + 4).value_or("");
  return fmt::format("{}\n[{} bytes left out]\n{}", head_of(head, kOutputHead),
                     size - kOutputHead - kOutputTail, tail_of(tail, kOutputTail));
}

// Some tools are set to print them even to a file, and they are noise to a worker.
std::string without_colours(std::string_view text) {
  std::string plain;
  for (size_t start = 0; (start = text.find("\x1b[")) != std::string_view::npos;) {
    const size_t end = text.find_first_not_of("0123456789;", start + 2);
    const bool is_colour = end != std::string_view::npos && text[end] == 'm';
    plain += text.substr(0, is_colour ? start : start + 2);
    text.remove_prefix(is_colour ? end + 1 : start + 2);
  }
  return plain.append(text);
}

}  // namespace

Path output_file(const os::Job& job) { return job.folder() / "output"; }

bool is_flooding(const os::Job& job) { return os::size_of(output_file(job)) > kMaxOutputBytes; }

CheckResult judge(const os::Job& job, const os::JobState& state, Duration timeout) {
  const bool ended_itself = state.exit && !state.timed_out && !state.stopped;
  if (ended_itself && state.exit->ok()) return {.passed = true};
  std::string ending = ended_itself ? os::to_string(*state.exit) : "stopped before it finished";
  if (state.timed_out) ending = "timed out after " + to_string(timeout);
  if (state.stopped && is_flooding(job))
    ending = fmt::format("stopped, as it printed over {} MiB; make it print less", kMaxOutputBytes >> 20);
  const std::string output = without_colours(excerpt_of(output_file(job)));
  return {.inconclusive = !ended_itself || state.exit->code == 126 || state.exit->code == 127,
          .output = fmt::format("{}\n[{}]", trim(output), state.failure.value_or(ending))};
}

}  // namespace orcr::repo
