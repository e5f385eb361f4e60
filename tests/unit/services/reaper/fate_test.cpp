#include "services/reaper/fate.h"

#include <gtest/gtest.h>

namespace orcr::reaper {
namespace {

TEST(Fate, FollowsStatusModeLeaseAndDeadline) {
  using enum AgentStatus;
  const Timings timings{.idle_after = millis(10), .kill_after = millis(20), .max_starting = millis(30)};
  const struct {
    const char* why;
    Vitals agent;
    std::optional<Fate> fate;
  } rows[] = {
      {"idle is parked", {.status = idle, .status_since = 100}, Fate{Retirement::park, 110}},
      {"parked is reaped", {.status = parked}, Fate{Retirement::reap, 20}},
      {"work is left alone", {.status = working}, {}},
      {"so is a question", {.status = blocked}, {}},
      {"and gc never", {.status = idle, .gc = Gc::never}, {}},
      {"a lease postpones", {.status = parked, .leased = true}, {}},
      {"but not a timeout", {.status = idle, .deadline = 50, .leased = true}, Fate{Retirement::time_out, 50}},
      {"the sooner comes first", {.status = idle, .deadline = 50}, Fate{Retirement::park, 10}},
      {"a start needs a pane", {.status = starting}, Fate{Retirement::fail_start, 30}},
      {"and then may be slow", {.status = starting, .has_pane = true}, {}},
      {"lost is confirmed at once", {.status = lost, .status_since = 5}, Fate{Retirement::confirm_lost, 5}},
  };
  for (const auto& row : rows) EXPECT_EQ(fate_of(row.agent, timings), row.fate) << row.why;
}

}  // namespace
}  // namespace orcr::reaper
