// One task's way, as a pure function from its state and an input to its next state and effects.
#pragma once

#include <variant>

#include "services/dispatcher/work.h"

namespace orcr::dispatch {

namespace input {

// Its areas, or a slot.
struct Granted {};
struct TurnEnded {
  Agent agent;
  std::string reply;
};
struct Usage {
  std::string uuid;
  Tokens tokens;
  std::optional<int> context_percent;
};
struct Stalled {
  Duration quiet;
};
// The request has met an outage and will be made again; or, made again, it has not met one for a while.
struct Hindered {
  Error error;
};
struct Unhindered {};
// An agent that had asked something may have been answered.
struct Stirred {};
// Its idle worker has been ended, to make room for another.
struct Evicted {};
struct Resumed {};
struct Decided {
  std::optional<std::string> rejection;
};
struct Stop {
  Ending ending;
  bool claim_lost = false;
};

}  // namespace input

// Up to Landing, they concern the request that `Work::step` names, and no earlier one. The rest come at any
// time.
using Input = std::variant<Done, Error, Claim, Workspace, Agent, input::TurnEnded, input::Stalled,
                           input::Hindered, input::Unhindered, Change, CheckResult, Released, Landing,  //
                           input::Granted, input::Usage, input::Stirred, input::Evicted, input::Resumed,
                           input::Decided, input::Stop>;

struct Rules {
  const ProjectConfig& config;
  const Crew& crew;
  Timestamp now;
};

// What follows from a step, besides the work's own next request.
struct Effects {
  std::vector<std::variant<WorkProgressed, WorkHealed>> events;
  std::optional<ProviderPause> pause;
  std::optional<Error> halt;          // No task of this run could get past it.
  std::optional<std::string> reply;   // It may hold memories.
  std::optional<std::string> lesson;  // A rejection that was then put right.
  int64_t tokens = 0;
  int gate_runs = 0;
};

inline constexpr int kMaxHandoffs = 5;
inline constexpr int kMaxConflictRounds = 10;
inline constexpr Duration kLastingOutage = seconds(30);
inline constexpr Duration kLongestOutage = days(1);

// If `work.step` has changed afterwards, a new request is due and the old one is void.
Effects step(Work& work, const Input& input, const Rules& rules);

}  // namespace orcr::dispatch
