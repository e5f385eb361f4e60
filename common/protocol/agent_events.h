// What the agents service writes to the journal. Each event's `ref` is the agent's uuid.
#pragma once

#include "common/protocol/agents.h"

namespace orcr {

struct AgentCreated {
  static constexpr std::string_view kKind = "agent.created";
  std::string uuid;
  std::string path;
  AgentStatus status = AgentStatus::queued;
  std::string agent;
  std::optional<bool> managed;
  ORCR_FIELDS(AgentCreated, uuid, path, status, agent, managed);
};

struct QueuePromoted {
  static constexpr std::string_view kKind = "queue.promoted";
  std::string uuid;
  ORCR_FIELDS(QueuePromoted, uuid);
};

struct AgentStatusChanged {
  static constexpr std::string_view kKind = "agent.status_changed";
  std::string uuid;
  AgentStatus status = AgentStatus::queued;
  std::optional<int64_t> input_seq;
  std::optional<BlockedKind> blocked_kind;
  std::optional<ExitReason> exit_reason;
  ORCR_FIELDS(AgentStatusChanged, uuid, status, input_seq, blocked_kind, exit_reason);
};

struct AgentLocationChanged {
  static constexpr std::string_view kKind = "agent.location_changed";
  std::string uuid;
  std::string pane_id;
  std::string terminal_id;
  ORCR_FIELDS(AgentLocationChanged, uuid, pane_id, terminal_id);
};

struct AgentTurnCompleted {
  static constexpr std::string_view kKind = "agent.turn_completed";
  std::string uuid;
  int64_t input_seq = 0;
  ORCR_FIELDS(AgentTurnCompleted, uuid, input_seq);
};

struct AgentResponseCaptured {
  static constexpr std::string_view kKind = "agent.response_captured";
  std::string uuid;
  std::string transcript_locator;
  ORCR_FIELDS(AgentResponseCaptured, uuid, transcript_locator);
};

// Its totals so far, whenever they change, in mid-turn too.
struct AgentUsage {
  static constexpr std::string_view kKind = "agent.usage";
  std::string uuid;
  Tokens tokens;
  std::optional<int> context_percent;
  ORCR_FIELDS(AgentUsage, uuid, tokens, context_percent);
};

struct AgentEnded {
  static constexpr std::string_view kKind = "agent.ended";
  std::string uuid;
  Nullable<ExitReason> exit_reason;
  ORCR_FIELDS(AgentEnded, uuid, exit_reason);
};

struct AttachStarted {
  static constexpr std::string_view kKind = "attach.started";
  std::string uuid;
  std::string lease_id;
  std::string mode;
  ORCR_FIELDS(AttachStarted, uuid, lease_id, mode);
};

struct AttachEnded {
  static constexpr std::string_view kKind = "attach.ended";
  std::string uuid;
  std::string lease_id;
  std::optional<std::string> reason;
  ORCR_FIELDS(AttachEnded, uuid, lease_id, reason);
};

}  // namespace orcr
