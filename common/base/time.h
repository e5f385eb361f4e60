// Clocks and durations, all in milliseconds.
#pragma once

#include "common/base/result.h"

namespace orcr {

using Timestamp = int64_t;  // Since the Unix epoch.

// Travels as text, such as "90s".
struct Duration {
  int64_t ms = 0;
  auto operator<=>(const Duration&) const = default;
};
template <>
struct wire::Describe<Duration> : wire::Scalar<wire::Type::Kind::duration> {};

constexpr Duration millis(int64_t count) { return {count}; }
constexpr Duration seconds(int64_t count) { return {count * 1000}; }
constexpr Duration minutes(int64_t count) { return seconds(count * 60); }
constexpr Duration hours(int64_t count) { return minutes(count * 60); }
constexpr Duration days(int64_t count) { return hours(count * 24); }

Timestamp now();

// Time that this machine has been awake since it booted. It is the same for every process, and stands still
// during suspend, so deadlines that must not count sleep are kept on it.
int64_t awake_ms();

// One positive integer and `ms`, `s`, `m`, `h` or `d`; else `invalid_request`/`bad_duration`.
Result<Duration> parse_duration(std::string_view text);

// Exact, in the largest unit that divides it: what parse_duration reads.
std::string to_string(Duration duration);

// Rounded down to one unit, for people: "42s", "3h".
std::string approximate(Duration duration);

// "2027-01-04T11:13:42.120Z"
std::string to_rfc3339(Timestamp time);

}  // namespace orcr
