// The one ready predicate, the stored flags that it reads, and its explanation.
#pragma once

#include "services/tasks/backlog.h"

namespace orcr::tasks {

// An SQL condition on `tasks`, which takes the time.
inline constexpr std::string_view kReady = "startable AND NOT waiting AND deferred_until <= ?";

struct Waits {
  bool waiting = false;  // It or an ancestor waits for an unclosed task.
  bool barred = false;   // So does whatever is beneath it.
  bool operator==(const Waits&) const = default;
};

struct WaitsCheck {
  Waits stored;
  Waits actual;  // From its dependencies and its parent's stored flags.
};

WaitsCheck check_waits(const Backlog& backlog, Key key);

// Brings the flags of these tasks up to date, and of those beneath them where it matters.
void refresh_waits(const Backlog& backlog, Keys stale);

// An epic that is under way and has children, and whose children and dependencies are all closed.
bool is_finished_epic(const Backlog& backlog, Key key);

// Unset if it is ready.
std::optional<std::string> why_not_ready(const Backlog& backlog, Key key, const Task& task, Timestamp now);

}  // namespace orcr::tasks
