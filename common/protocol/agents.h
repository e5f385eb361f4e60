// The agents service's methods. See orcr-agent(1).
#pragma once

#include "common/os/environment.h"
#include "common/protocol/method.h"

namespace orcr {

inline constexpr size_t kMaxPromptBytes = 1'000'000;

ORCR_ENUM(AgentStatus, queued, starting, working, idle, blocked, parked, ended, lost, unknown);
ORCR_ENUM(ExitReason, completed, reaped, killed, canceled, failed, timeout, lost);
ORCR_ENUM(BlockedKind, question, limit, login, unknown);
ORCR_ENUM(Gc, auto_, immediate, never);
ORCR_ENUM(MoveState, none, parking, unparking);

// What holds a blocked agent, and so what frees it: `answer`, `answer`, a person, another prompt, the same.
ORCR_ENUM(BlockedBy, question, permission, dialog, error, interrupt);

// From the least that an agent may do to the most.
enum class Permissions : uint8_t { read_only, listed, workspace, bypass };
constexpr auto wire_choices(Permissions /*tag*/) {
  return wire::list_of<std::string_view>("read-only", "listed", "workspace", "bypass");
}

struct Tokens {
  int64_t input = 0;  // Cache reads aside.
  int64_t output = 0;
  int64_t cached = 0;  // Read from the cache.
  ORCR_FIELDS(Tokens, input, output, cached);
  bool operator==(const Tokens&) const = default;
};

struct Agent {
  std::string uuid;
  std::string path;
  AgentStatus status = AgentStatus::queued;
  bool managed = true;
  Nullable<std::string> agent;
  Nullable<std::string> model;
  Nullable<std::string> effort;
  Nullable<std::string> cwd;
  Nullable<std::string> pane_id;
  MoveState move_state = MoveState::none;
  Timestamp created_at = 0;
  Timestamp last_status_change_at = 0;
  std::string short_id;  // The shortest prefix of the uuid that no other has, of 8 characters or more.
  std::string data_dir;
  Gc gc = Gc::auto_;
  Permissions permissions = Permissions::workspace;
  int64_t input_seq = 0;
  std::optional<std::string> terminal;  // The bridge that holds its pane.
  std::optional<std::string> herdr_session;
  std::optional<Timestamp> starting_at;
  std::optional<Timestamp> idle_since;
  std::optional<Timestamp> parked_at;
  std::optional<Timestamp> turn_delivered_at;
  std::optional<Timestamp> turn_completed_at;
  std::optional<int> queue_position;
  std::optional<std::string> queued_for;  // The cap that holds it, in words.
  std::optional<std::string> parent_id;
  std::optional<std::string> parent_path;
  std::optional<BlockedKind> blocked_kind;
  std::optional<BlockedBy> blocked_by;
  std::optional<std::string> blocked_detail;
  std::optional<Timestamp> resets_at;  // Of a usage limit.
  std::optional<ExitReason> exit_reason;
  std::optional<std::string> exit_detail;
  std::optional<Timestamp> ended_at;
  Tokens tokens;
  std::optional<int> context_percent;
  std::optional<int64_t> quiet_ms;  // While it works: awake time since it last showed any activity.
  bool tool_running = false;
  ORCR_FIELDS(Agent, uuid, path, status, managed, agent, model, effort, cwd, pane_id, move_state, created_at,
              last_status_change_at, short_id, data_dir, gc, permissions, input_seq, terminal, herdr_session,
              starting_at, idle_since, parked_at, turn_delivered_at, turn_completed_at, queue_position,
              queued_for, parent_id, parent_path, blocked_kind, blocked_by, blocked_detail, resets_at,
              exit_reason, exit_detail, ended_at, tokens, context_percent, quiet_ms, tool_running);
};

struct AgentName {
  std::string uuid;
  std::string path;
  ORCR_FIELDS(AgentName, uuid, path);
};

struct FinalText {
  std::string text;
  bool final = true;
  ORCR_FIELDS(FinalText, text, final);
};

// In every request, `caller_id` and `caller_path` are the caller's ORCR_ID and ORCR_PATH.

struct AgentQueued {
  Permissions permissions = Permissions::workspace;
  Agent agent;
  ORCR_FIELDS(AgentQueued, permissions, agent);
};

struct AgentRun {
  static constexpr Method kMethod{"agent.run", Effect::writes, "Queue a new agent."};
  using Response = AgentQueued;
  std::optional<std::string> name;
  std::optional<std::string> path;
  std::optional<std::string> agent;
  std::optional<std::string> prompt;
  std::optional<std::string> gc;
  std::optional<std::string> model;
  std::optional<std::string> effort;
  std::optional<std::string> cwd;
  std::optional<Duration> timeout;
  std::optional<Permissions> permissions;
  Strings allow_tools;     // In the provider's own words, such as "Bash(make:*)".
  Strings allow_commands;  // Shell commands to pre-approve, with any arguments, for any provider.
  bool trust = false;
  std::optional<std::string> resume;  // An ended agent whose conversation this one continues.
  std::optional<Environment> env;     // The caller's. Unset: the server's.
  Environment extra_env;              // Set on top, after the caller's marks have been removed.
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(AgentRun, name, path, agent, prompt, gc, model, effort, cwd, timeout, permissions, allow_tools,
              allow_commands, trust, resume, env, extra_env, caller_id, caller_path);
};

struct AgentAnswered {
  std::string uuid;
  std::string path;
  FinalText response;
  ORCR_FIELDS(AgentAnswered, uuid, path, response);
};

// The parameters of `agent.run`; `gc` is always immediate.
struct AgentAsk : AgentRun {
  static constexpr Method kMethod{"agent.ask", Effect::idempotent, "Run an agent for one reply.",
                                  Patience::waits};
  using Response = AgentAnswered;
};

struct AgentDelivery {
  std::string uuid;
  std::string path;
  AgentStatus delivered_while = AgentStatus::idle;
  int64_t input_seq = 0;
  std::optional<FinalText> response;  // With `wait`.
  ORCR_FIELDS(AgentDelivery, uuid, path, delivered_while, input_seq, response);
};

// A repeat is known by the send's own record, which also covers the time before the reply.
struct AgentSend {
  static constexpr Method kMethod{"agent.send", Effect::idempotent,
                                  "Deliver a prompt, and answer once the agent has it.", Patience::waits};
  using Response = AgentDelivery;
  std::string target;
  std::string prompt;
  bool queue = false;      // Deliver when it is idle.
  bool interrupt = false;  // Stop its turn first.
  bool wait = false;       // Queue, and answer with the reply to this prompt.
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(AgentSend, target, prompt, queue, interrupt, wait, caller_id, caller_path);
};

struct AgentAnswer {
  static constexpr Method kMethod{"agent.answer", Effect::idempotent,
                                  "Answer a permission prompt or a question."};
  using Response = AgentName;
  std::string target;
  std::optional<bool> allow;  // After a denial the agent goes on, where its provider can.
  std::optional<std::string> text;
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(AgentAnswer, target, allow, text, caller_id, caller_path);
};

struct NextStep {
  std::string kind;
  std::string command;
  ORCR_FIELDS(NextStep, kind, command);
};

struct WaitOutcome {
  std::string uuid;
  std::string path;
  AgentStatus status = AgentStatus::queued;
  bool ok = false;
  std::string reason;
  std::optional<ExitReason> exit_reason;
  std::optional<std::string> exit_detail;
  std::optional<BlockedKind> blocked_kind;
  std::optional<BlockedBy> blocked_by;
  std::optional<std::string> blocked_detail;
  std::optional<Timestamp> resets_at;
  bool background_running = false;    // A shell that it started still runs.
  std::optional<FinalText> response;  // With `responses`, if it has one.
  NextStep next;
  ORCR_FIELDS(WaitOutcome, uuid, path, status, ok, reason, exit_reason, exit_detail, blocked_kind, blocked_by,
              blocked_detail, resets_at, background_running, response, next);
};

struct WaitResult {
  std::vector<WaitOutcome> targets;
  bool all_ok = false;
  bool timed_out = false;
  int64_t decision_seq = 0;
  Strings pending;  // With `any`: the uuids of those not yet settled.
  ORCR_FIELDS(WaitResult, targets, all_ok, timed_out, decision_seq, pending);
};

struct AgentWait {
  static constexpr Method kMethod{"agent.wait", Effect::reads, "Wait until agents have settled.",
                                  Patience::waits};
  using Response = WaitResult;
  Strings targets;
  std::optional<Duration> timeout;
  bool any = false;        // Answer as soon as one has, listing those that have.
  bool responses = false;  // Give each one's last response too.
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(AgentWait, targets, timeout, any, responses, caller_id, caller_path);
};

ORCR_ENUM(EntryKind, text, thinking, tool_use, tool_result, other);

struct LogEntry {
  std::string role;
  EntryKind kind = EntryKind::text;
  std::string text;
  std::optional<std::string> tool;
  std::optional<std::string> timestamp;
  std::optional<int64_t> input_tokens;
  std::optional<int64_t> output_tokens;
  ORCR_FIELDS(LogEntry, role, kind, text, tool, timestamp, input_tokens, output_tokens);
};

struct AgentLog {
  std::string uuid;
  std::string path;
  Timestamp created_at = 0;
  std::string resolved;
  std::optional<std::vector<LogEntry>> entries;
  std::optional<FinalText> response;
  std::optional<std::string> cursor;  // Where these entries end.
  bool more = false;                  // The page was full: ask again with `after`.
  ORCR_FIELDS(AgentLog, uuid, path, created_at, resolved, entries, response, cursor, more);
};

struct AgentLogs {
  static constexpr Method kMethod{"agent.logs", Effect::reads, "Read an agent's transcript or last response.",
                                  Patience::waits};
  using Response = AgentLog;
  std::string target;
  bool last_response = false;
  std::optional<int> tail;
  std::optional<std::string> after;  // A cursor.
  bool follow = false;               // With `after`: answer only once there is more, or the agent has ended.
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(AgentLogs, target, last_response, tail, after, follow, caller_id, caller_path);
};

struct SkippedAgent {
  std::string uuid;
  std::string path;
  std::string reason;
  ORCR_FIELDS(SkippedAgent, uuid, path, reason);
};

struct KillTarget {
  std::string uuid;
  std::string path;
  AgentStatus status = AgentStatus::queued;
  bool managed = true;
  ORCR_FIELDS(KillTarget, uuid, path, status, managed);
};

struct KillResult {
  std::vector<AgentName> killed;
  std::vector<SkippedAgent> skipped;
  bool all_killed = false;
  std::optional<bool> preview;
  std::optional<std::vector<KillTarget>> targets;
  ORCR_FIELDS(KillResult, killed, skipped, all_killed, preview, targets);
};

struct AgentKill {
  static constexpr Method kMethod{"agent.kill", Effect::writes,
                                  "End agents, and answer once their processes are gone."};
  using Response = KillResult;
  Strings targets;
  bool force = false;
  bool preview = false;
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(AgentKill, targets, force, preview, caller_id, caller_path);
};

struct AgentList {
  std::vector<Agent> agents;
  ORCR_FIELDS(AgentList, agents);
};

struct AgentLs {
  static constexpr Method kMethod{"agent.ls", Effect::reads, "List agents."};
  using Response = AgentList;
  std::optional<std::string> pattern;
  std::optional<std::string> agent;
  std::optional<AgentStatus> status;
  bool managed = false;
  bool unmanaged = false;
  bool all = false;
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(AgentLs, pattern, agent, status, managed, unmanaged, all, caller_id, caller_path);
};

struct AgentScreenText {
  std::string uuid;
  std::string path;
  std::string text;
  ORCR_FIELDS(AgentScreenText, uuid, path, text);
};

struct AgentScreen {
  static constexpr Method kMethod{"agent.screen", Effect::reads, "Read the text in an agent's pane."};
  using Response = AgentScreenText;
  std::string target;
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(AgentScreen, target, caller_id, caller_path);
};

struct AttachLease {
  std::string uuid;
  std::string path;
  std::string lease_id;
  bool takeover = false;
  int64_t ttl_ms = 0;
  Strings command;
  ORCR_FIELDS(AttachLease, uuid, path, lease_id, takeover, ttl_ms, command);
};

struct AttachPrepare {
  static constexpr Method kMethod{"agent.attach.prepare", Effect::writes,
                                  "Take a lease, and get the command that shows the pane."};
  using Response = AttachLease;
  std::string target;
  bool takeover = false;
  std::optional<int> client_pid;
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(AttachPrepare, target, takeover, client_pid, caller_id, caller_path);
};

struct LeaseRenewed {
  bool ok = false;
  ORCR_FIELDS(LeaseRenewed, ok);
};

struct AttachHeartbeat {
  static constexpr Method kMethod{"agent.attach.heartbeat", Effect::idempotent, "Renew a lease."};
  using Response = LeaseRenewed;
  std::string lease_id;
  ORCR_FIELDS(AttachHeartbeat, lease_id);
};

struct LeaseReleased {
  bool released = false;
  ORCR_FIELDS(LeaseReleased, released);
};

struct AttachRelease {
  static constexpr Method kMethod{"agent.attach.release", Effect::writes, "Give a lease back."};
  using Response = LeaseReleased;
  std::string lease_id;
  ORCR_FIELDS(AttachRelease, lease_id);
};

}  // namespace orcr
