// What people type: paths, times, schedules and acceptance.
#include <fnmatch.h>

#include <span>

#include "common/base/date.h"
#include "common/config/prompt_template.h"
#include "common/protocol/acceptance.h"
#include "common/protocol/agent_path.h"
#include "services/memory/markers.h"
#include "services/repo/patterns.h"
#include "services/scheduler/cron.h"
#include "tests/fuzz/target.h"

namespace orcr::fuzz {
namespace {

std::pair<std::string, std::string> first_line_and_rest(std::string_view input) {
  const size_t end = std::min(input.find('\n'), input.size());
  return {std::string(input.substr(0, end)), std::string(input.substr(std::min(end + 1, input.size())))};
}

const Target kPaths("agent_path", [](std::string_view input) {
  const auto [scope, given] = first_line_and_rest(input);
  const auto pattern = agent_path::for_selection(scope, given);
  if (pattern) agent_path::matches(*pattern, "a/b/a/b/a/b/a/b");
  const auto path = agent_path::for_creation(scope, std::nullopt, given);
  if (!path) return;
  expect(path->size() <= agent_path::kMaxLength && !contains(*path, ".") && !path->starts_with('/'));
  expect(agent_path::for_selection("", *path) == *path && agent_path::matches("**", *path));
});

const Target kDurations("duration", [](std::string_view input) {
  if (const auto duration = parse_duration(input)) expect(parse_duration(to_string(*duration)) == *duration);
});

const Target kDates("date", [](std::string_view input) {
  const auto time = parse_date(input, DefaultZone::utc);
  if (time && *time >= 0) expect(parse_date(to_rfc3339(*time), DefaultZone::utc) == *time);
});

const Target kSchedules("cron", [](std::string_view input) {
  constexpr Timestamp kNow = 1'800'000'000'000;
  const std::string zone = "America/New_York";
  if (const auto once = scheduler::parse_once(std::string(input), zone, kNow)) expect(*once > kNow);
  const auto cron = scheduler::parse_cron(input);
  if (!cron) return;
  expect(!scheduler::in_words(*cron).empty());
  expect(scheduler::next_fire(*cron, zone, kNow).value_or(INT64_MAX) > kNow);
});

const Target kAcceptance("acceptance", [](std::string_view input) {
  const Acceptance acceptance = parse_acceptance(input);
  for (const std::string& command : acceptance.commands) expect(!command.empty() && contains(input, command));
  lint({.title = std::string(input), .acceptance = std::string(input)});
});

// The plain definition, whose time doubles with each **.
bool begins_like(std::span<const std::string_view> pattern, std::span<const std::string_view> path) {
  if (pattern.empty() || path.empty()) return pattern.empty();
  if (pattern[0] == "**")
    return begins_like(pattern.subspan(1), path) || begins_like(pattern, path.subspan(1));
  return (pattern[0] == path[0] ||
          fnmatch(std::string(pattern[0]).c_str(), std::string(path[0]).c_str(), 0) == 0) &&
         begins_like(pattern.subspan(1), path.subspan(1));
}

const Target kPatterns("path_pattern", [](std::string_view input) {
  repo::scripts_run_by(input);
  const auto [pattern, path] = first_line_and_rest(input);
  repo::matches_anywhere(pattern, path);
  auto names = split(pattern, '/');
  std::erase_if(names, [](std::string_view name) { return name.empty() || name == "."; });
  if (!names.empty() && names.size() < 7 && path.size() < 40)
    expect(repo::is_beneath(pattern, path) == begins_like(names, split(path, '/')));
});

const Target kText("text", [](std::string_view input) {
  const std::string line = escape_controls(input);
  expect(escape_controls(line) == line && !contains(line, "\x1b") && !contains(line, "\xC2\x9B"));
  expect(head_of(input, 5).size() <= 5 && tail_of(input, 5).size() <= 5);
  fill_in(input, {{"a", "{{b}}"}, {"b", ""}});
  for (const MemoryAdd& memory : memory::marked_memories(input)) expect(!memory.text.empty());
});

}  // namespace
}  // namespace orcr::fuzz
