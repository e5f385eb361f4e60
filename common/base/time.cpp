#include "common/base/time.h"

#include <chrono>
#include <ctime>

#include "common/base/text.h"

namespace orcr {
namespace {

struct TimeUnit {
  std::string_view suffix;
  int64_t ms;
};

constexpr std::array<TimeUnit, 5> kTimeUnits = {
    {{"d", days(1).ms}, {"h", hours(1).ms}, {"m", minutes(1).ms}, {"s", seconds(1).ms}, {"ms", 1}}};

// Far from overflowing when added to a clock.
constexpr Duration kLongestDuration = days(36500);

template <class Clock>
int64_t read_clock() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now().time_since_epoch()).count();
}

}  // namespace

Timestamp now() { return read_clock<std::chrono::system_clock>(); }
int64_t awake_ms() { return read_clock<std::chrono::steady_clock>(); }

Result<Duration> parse_duration(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const int64_t count = parse_integer(text.substr(0, digits)).value_or(0);
  for (const TimeUnit& unit : kTimeUnits) {
    if (text.substr(digits) == unit.suffix && count > 0 && count <= kLongestDuration.ms / unit.ms) {
      return Duration{count * unit.ms};
    }
  }
  return invalid_request("bad_duration",
                         std::string("\"").append(head_of(text, 80)) +
                             "\" is not a duration; give a positive whole number and ms, s, m, "
                             "h or d, such as 90s, up to 36500d")
      .with("value", text);
}

std::string to_string(Duration duration) {
  for (const TimeUnit& unit : kTimeUnits) {
    if (duration.ms > 0 && duration.ms % unit.ms == 0) {
      return std::to_string(duration.ms / unit.ms) + std::string(unit.suffix);
    }
  }
  return "1ms";  // A time that has run out: the least that can be read back.
}

std::string approximate(Duration duration) {
  for (const TimeUnit& unit : kTimeUnits) {
    if (duration.ms >= unit.ms && unit.ms > 1)
      return std::to_string(duration.ms / unit.ms) + std::string(unit.suffix);
  }
  return "0s";
}

std::string to_rfc3339(Timestamp time) {
  const time_t whole = time / 1000;
  std::tm parts{};
  gmtime_r(&whole, &parts);
  std::array<char, 40> text{};
  const size_t size = std::strftime(text.data(), text.size(), "%FT%T.", &parts);
  return std::string(text.data(), size) + std::to_string(1000 + (time % 1000)).substr(1) + "Z";
}

}  // namespace orcr
