// The supervisor's methods.
#pragma once

#include "common/os/process.h"
#include "common/protocol/method.h"

namespace orcr {

inline constexpr int kProtocolVersion = 1;

ORCR_ENUM(ServiceState, starting, running, restarting, failed);

struct ServiceStatus {
  std::string name;
  Nullable<int> pid;
  ServiceState state = ServiceState::starting;
  int restarts = 0;
  std::optional<std::string> error;  // Why it last failed, while it is not running.
  ORCR_FIELDS(ServiceStatus, name, pid, state, restarts, error);
};

struct Handshake {
  int pid = 0;
  int protocol = kProtocolVersion;
  std::string store;
  bool ready = true;
  ORCR_FIELDS(Handshake, pid, protocol, store, ready);
};

struct ServerHandshake {
  static constexpr Method kMethod{"server.handshake", Effect::reads,
                                  "Answer once every service has started."};
  using Response = Handshake;
  ORCR_FIELDS(ServerHandshake);
};

struct HerdrStatus {
  Nullable<std::string> bin;
  bool reachable = false;
  Nullable<std::string> version;
  Nullable<int> protocol;
  Nullable<std::string> socket;
  std::string session;
  bool session_running = false;
  ORCR_FIELDS(HerdrStatus, bin, reachable, version, protocol, socket, session, session_running);
};

struct Integration {
  bool orcr = false;
  bool herdr = false;
  ORCR_FIELDS(Integration, orcr, herdr);
};

struct AgentCounts {
  int live = 0;
  int queued = 0;
  int blocked = 0;
  int unmanaged = 0;
  int unmarked_panes = 0;
  int unknown_marked_panes = 0;
  ORCR_FIELDS(AgentCounts, live, queued, blocked, unmanaged, unmarked_panes, unknown_marked_panes);
};

struct LoopSummary {
  std::string name;
  std::string status;
  Nullable<Timestamp> next_fire_at;
  ORCR_FIELDS(LoopSummary, name, status, next_fire_at);
};

struct Drift {
  int lost = 0;
  int repaired = 0;
  int unknown_marked_panes = 0;
  int unmarked_panes = 0;
  ORCR_FIELDS(Drift, lost, repaired, unknown_marked_panes, unmarked_panes);
};

struct ServerReport {
  std::string version;
  int protocol = kProtocolVersion;
  int pid = 0;
  int64_t uptime_ms = 0;
  std::string socket;
  std::string store;
  std::string terminal;
  HerdrStatus herdr;
  std::map<std::string, Integration> integrations;
  AgentCounts counts;
  bool loops_firing = false;
  std::vector<LoopSummary> loops;
  Drift drift;
  std::vector<ServiceStatus> services;
  Strings warnings;  // About config.json.
  ORCR_FIELDS(ServerReport, version, protocol, pid, uptime_ms, socket, store, terminal, herdr, integrations,
              counts, loops_firing, loops, drift, services, warnings);
};

struct ServerStatus {
  static constexpr Method kMethod{"server.status", Effect::reads, "Report on the server and its services."};
  using Response = ServerReport;
  ORCR_FIELDS(ServerStatus);
};

// The supervisor asks this of each service that offers it, and lays the answers over its own report.
struct ServiceReport {
  static constexpr Method kMethod{"service.report", Effect::reads, "Give some fields of server.status."};
  using Response = wire::Object;
  ORCR_FIELDS(ServiceReport);
};

struct ServerState {
  std::string status;
  std::optional<os::ProcessId> supervisor;  // While it is stopping.
  ORCR_FIELDS(ServerState, status, supervisor);
};

struct ServerStop {
  static constexpr Method kMethod{"server.stop", Effect::idempotent, "Stop the server. Agents keep running."};
  using Response = ServerState;
  bool restarting = false;  // Waiting clients should try again, not fail.
  ORCR_FIELDS(ServerStop, restarting);
};

struct ServerRestart {
  static constexpr Method kMethod{"server.restart", Effect::idempotent,
                                  "Restart a service, as config.json now has it."};
  using Response = ServerState;
  std::string service;
  ORCR_FIELDS(ServerRestart, service);
};

}  // namespace orcr
