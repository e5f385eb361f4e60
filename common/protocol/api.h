// The methods that only the gateway's socket has. See orcr-socket(7).
#pragma once

#include "common/protocol/agents.h"
#include "common/protocol/loops.h"
#include "common/protocol/project.h"

namespace orcr {

struct ApiSchema {
  static constexpr Method kMethod{"api.schema", Effect::reads,
                                  "Describe every method and event, in JSON Schema."};
  using Response = wire::Object;
  ORCR_FIELDS(ApiSchema);
};

struct QueueEntry {
  std::string uuid;
  std::string path;
  std::string agent;
  ORCR_FIELDS(QueueEntry, uuid, path, agent);
};

struct Snapshot {
  int64_t snapshot_seq = 0;  // Every event up to this one is in what follows.
  std::vector<Agent> agents;
  std::vector<QueueEntry> queue;
  std::vector<LoopInfo> loops;
  ORCR_FIELDS(Snapshot, snapshot_seq, agents, queue, loops);
};

struct ApiSnapshot {
  static constexpr Method kMethod{"api.snapshot", Effect::reads,
                                  "Give every agent and loop that has not ended."};
  using Response = Snapshot;
  ORCR_FIELDS(ApiSnapshot);
};

struct Subscribed {
  std::string subscription;
  int64_t from_seq = 0;
  ORCR_FIELDS(Subscribed, subscription, from_seq);
};

struct EventsSubscribe {
  static constexpr Method kMethod{"events.subscribe", Effect::reads, "Stream the events after a cursor."};
  using Response = Subscribed;
  int64_t since_seq = 0;
  ORCR_FIELDS(EventsSubscribe, since_seq);
};

struct WatchOpened {
  std::string subscription;
  int64_t snapshot_seq = 0;
  Snapshot snapshot;
  ORCR_FIELDS(WatchOpened, subscription, snapshot_seq, snapshot);
};

struct WatchOpen {
  static constexpr Method kMethod{"watch.open", Effect::reads,
                                  "Give a snapshot, and stream every event after it."};
  using Response = WatchOpened;
  ORCR_FIELDS(WatchOpen);
};

struct ProjectFind {
  static constexpr Method kMethod{"project.find", Effect::reads,
                                  "Give the project of a folder, as task, swarm and memory methods want it."};
  using Response = Project;
  std::string folder;
  ORCR_FIELDS(ProjectFind, folder);
};

}  // namespace orcr
