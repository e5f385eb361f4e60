// Between the reaper, which decides when an agent's time has come, and the agents service, which acts.
#pragma once

#include "common/protocol/agents.h"

namespace orcr {

// Times are on the awake clock.
struct Vitals {
  std::string uuid;
  AgentStatus status = AgentStatus::queued;
  Gc gc = Gc::auto_;
  int64_t input_seq = 0;
  int64_t status_since = 0;
  bool has_pane = false;
  std::optional<int64_t> deadline;
  bool leased = false;
  ORCR_FIELDS(Vitals, uuid, status, gc, input_seq, status_since, has_pane, deadline, leased);
};

struct VitalsList {
  std::vector<Vitals> agents;
  ORCR_FIELDS(VitalsList, agents);
};

struct AgentVitals {
  static constexpr Method kMethod{"agent.vitals", Effect::reads,
                                  "Give what the reaper goes by, for agents that have not ended."};
  using Response = VitalsList;
  std::optional<Strings> uuids;  // Unset: all.
  ORCR_FIELDS(AgentVitals, uuids);
};

ORCR_ENUM(Retirement, park, reap, time_out, fail_start, confirm_lost);

// Nothing is done if the agent has moved on from these vitals. A timeout alone holds whatever it is doing.
struct AgentRetire {
  static constexpr Method kMethod{"agent.retire", Effect::idempotent,
                                  "Park or end an agent, unless it has moved on."};
  using Response = Done;
  Retirement action = Retirement::park;
  Vitals seen;
  ORCR_FIELDS(AgentRetire, action, seen);
};

struct Forgotten {
  std::optional<Timestamp> oldest_left;  // When the oldest agent still on record ended.
  ORCR_FIELDS(Forgotten, oldest_left);
};

struct AgentForget {
  static constexpr Method kMethod{"agent.forget", Effect::idempotent,
                                  "Delete the history and orcr's own files of some long-ended agents."};
  using Response = Forgotten;
  Timestamp ended_before = 0;
  ORCR_FIELDS(AgentForget, ended_before);
};

struct PrunedFolders {
  Strings folders;
  ORCR_FIELDS(PrunedFolders, folders);
};

struct AgentPrune {
  static constexpr Method kMethod{"agent.prune", Effect::idempotent,
                                  "Delete the data directories of forgotten agents.", Patience::waits};
  using Response = PrunedFolders;
  bool preview = false;
  ORCR_FIELDS(AgentPrune, preview);
};

}  // namespace orcr
