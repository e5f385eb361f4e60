// The scheduler's methods and events. See orcr-loop(1).
#pragma once

#include "common/os/environment.h"
#include "common/protocol/method.h"

namespace orcr {

ORCR_ENUM(LoopStatus, active, paused, ended);
ORCR_ENUM(LoopEnding, removed, removed_by_run, fired, missed);
ORCR_ENUM(CadenceKind, cron, once);
ORCR_ENUM(Overlap, queue, skip);
ORCR_ENUM(LoopRunKind, scheduled, manual);
ORCR_ENUM(LoopRunStatus, pending, running, stopping, ok, failed, timeout, stopped, canceled);
ORCR_ENUM(LogSource, orcr, command);

struct LoopRun {
  std::string uuid;
  std::string loop_uuid;
  std::string run_id;
  std::string path;
  std::string loop;
  LoopRunKind kind = LoopRunKind::scheduled;
  LoopRunStatus status = LoopRunStatus::pending;
  Timestamp due_at = 0;
  Timestamp created_at = 0;
  Nullable<Timestamp> started_at;
  Nullable<Timestamp> ended_at;
  Nullable<int> exit_code;
  Nullable<int> signal;
  Nullable<int> pid;
  Nullable<int> pgid;
  int agents = 0;  // Living beneath it.
  ORCR_FIELDS(LoopRun, uuid, loop_uuid, run_id, path, loop, kind, status, due_at, created_at, started_at,
              ended_at, exit_code, signal, pid, pgid, agents);
};

struct LoopInfo {
  std::string uuid;
  std::string name;
  LoopStatus status = LoopStatus::active;
  Nullable<LoopEnding> ended_reason;
  std::string cadence;
  CadenceKind cadence_kind = CadenceKind::cron;
  std::string cadence_text;  // In words.
  std::string tz;
  Nullable<Timestamp> next_fire_at;
  std::optional<std::string> next_fire_text;  // In the loop's zone.
  Nullable<Timestamp> last_fire_at;
  int max_concurrency = 1;
  Overlap overlap = Overlap::queue;
  Timestamp created_at = 0;
  Strings argv;
  std::string cwd;
  std::optional<Duration> timeout;
  std::string cancel;
  std::vector<LoopRun> runs;  // Those that are running or stopping.
  ORCR_FIELDS(LoopInfo, uuid, name, status, ended_reason, cadence, cadence_kind, cadence_text, tz,
              next_fire_at, next_fire_text, last_fire_at, max_concurrency, overlap, created_at, argv, cwd,
              timeout, cancel, runs);
};

struct OneLoop {
  LoopInfo loop;
  ORCR_FIELDS(OneLoop, loop);
};

struct LoopCreate {
  static constexpr Method kMethod{"loop.create", Effect::writes, "Run a command on a schedule, or once."};
  using Response = OneLoop;
  std::string name;
  Strings command;
  std::optional<std::string> cron;
  std::optional<std::string> once_at;
  int max_concurrency = 1;
  std::string overlap = "queue";
  std::optional<Duration> timeout;
  std::optional<std::string> cwd;
  std::optional<std::string> tz;  // Unset: the server's.
  Environment env;                // Laid over the server's.
  std::optional<std::string> caller_id;
  ORCR_FIELDS(LoopCreate, name, command, cron, once_at, max_concurrency, overlap, timeout, cwd, tz, env,
              caller_id);
};

struct LoopState {
  std::string name;
  LoopStatus status = LoopStatus::active;
  ORCR_FIELDS(LoopState, name, status);
};

struct LoopReason {
  std::string name;
  std::string reason;
  ORCR_FIELDS(LoopReason, name, reason);
};

struct LoopsUpdated {
  std::vector<LoopState> updated;
  std::vector<LoopReason> skipped;
  ORCR_FIELDS(LoopsUpdated, updated, skipped);
};

struct LoopPause {
  static constexpr Method kMethod{"loop.pause", Effect::writes, "Stop loops from firing."};
  using Response = LoopsUpdated;
  Strings names;
  ORCR_FIELDS(LoopPause, names);
};

struct LoopResume {
  static constexpr Method kMethod{"loop.resume", Effect::writes, "Let paused loops fire again."};
  using Response = LoopsUpdated;
  Strings names;
  ORCR_FIELDS(LoopResume, names);
};

struct LoopsRemoved {
  std::vector<LoopReason> removed;
  std::vector<LoopReason> skipped;
  ORCR_FIELDS(LoopsRemoved, removed, skipped);
};

struct LoopRm {
  static constexpr Method kMethod{"loop.rm", Effect::writes, "End loops.", Patience::waits};
  using Response = LoopsRemoved;
  Strings names;
  bool kill_active = false;
  std::optional<std::string> caller_id;
  std::optional<std::string> caller_path;
  ORCR_FIELDS(LoopRm, names, kill_active, caller_id, caller_path);
};

struct LoopList {
  std::vector<LoopInfo> loops;
  ORCR_FIELDS(LoopList, loops);
};

struct LoopLs {
  static constexpr Method kMethod{"loop.ls", Effect::reads, "List loops, oldest first."};
  using Response = LoopList;
  Strings names;
  std::optional<LoopStatus> status;
  bool all = false;
  ORCR_FIELDS(LoopLs, names, status, all);
};

// One line of a run's run.log.
struct RunLogLine {
  Timestamp ts = 0;
  std::string stream;
  std::string text;
  ORCR_FIELDS(RunLogLine, ts, stream, text);
};

struct LoopLogLine {
  std::string run;
  LogSource source = LogSource::orcr;
  Timestamp ts = 0;
  std::string text;
  std::optional<std::string> stream;
  ORCR_FIELDS(LoopLogLine, run, source, ts, text, stream);
};

struct LoopLog {
  std::vector<LoopLogLine> lines;
  std::string cursor;
  bool ended = false;  // There will be no more.
  ORCR_FIELDS(LoopLog, lines, cursor, ended);
};

struct LoopLogs {
  static constexpr Method kMethod{"loop.logs", Effect::reads,
                                  "Read what a loop's runs printed, and what orcr did.", Patience::waits};
  using Response = LoopLog;
  std::string name;
  std::optional<std::string> run;
  std::optional<LogSource> source;
  std::optional<int> tail;
  std::optional<std::string> after;  // A cursor: answer once there may be more.
  ORCR_FIELDS(LoopLogs, name, run, source, tail, after);
};

struct OneLoopRun {
  LoopRun run;
  ORCR_FIELDS(OneLoopRun, run);
};

struct LoopRunStart {
  static constexpr Method kMethod{"loop.run.start", Effect::writes, "Run a loop's command now."};
  using Response = OneLoopRun;
  std::string name;
  std::optional<std::string> caller_id;
  ORCR_FIELDS(LoopRunStart, name, caller_id);
};

struct SkippedRun {
  std::string run_id;
  std::string reason = "not_running";
  LoopRunStatus status = LoopRunStatus::ok;
  ORCR_FIELDS(SkippedRun, run_id, reason, status);
};

struct RunsStopped {
  std::vector<LoopRun> stopped;
  std::vector<SkippedRun> skipped;
  ORCR_FIELDS(RunsStopped, stopped, skipped);
};

struct LoopRunStop {
  static constexpr Method kMethod{"loop.run.stop", Effect::writes, "Stop runs, and the agents beneath them.",
                                  Patience::waits};
  using Response = RunsStopped;
  std::string name;
  std::optional<std::string> run;  // Unset: all that have not ended.
  ORCR_FIELDS(LoopRunStop, name, run);
};

struct LoopRunList {
  std::vector<LoopRun> runs;
  ORCR_FIELDS(LoopRunList, runs);
};

struct LoopRunLs {
  static constexpr Method kMethod{"loop.run.ls", Effect::reads, "List a loop's runs, oldest first."};
  using Response = LoopRunList;
  std::string name;
  std::optional<LoopRunStatus> status;
  bool all = false;
  ORCR_FIELDS(LoopRunLs, name, status, all);
};

// Events. The `ref` is the uuid of the loop, or of the run.

struct LoopCreated {
  static constexpr std::string_view kKind = "loop.created";
  std::string uuid;
  std::string name;
  std::string cadence;
  ORCR_FIELDS(LoopCreated, uuid, name, cadence);
};

struct LoopChange {
  std::string uuid;
  LoopStatus status = LoopStatus::active;
  Nullable<LoopEnding> ended_reason;
  ORCR_FIELDS(LoopChange, uuid, status, ended_reason);
};
struct LoopPaused : LoopChange {
  static constexpr std::string_view kKind = "loop.paused";
};
struct LoopResumed : LoopChange {
  static constexpr std::string_view kKind = "loop.resumed";
};
struct LoopRemoved : LoopChange {
  static constexpr std::string_view kKind = "loop.removed";
};
struct LoopEnded : LoopChange {
  static constexpr std::string_view kKind = "loop.ended";
};

struct LoopFired {
  static constexpr std::string_view kKind = "loop.fired";
  std::string loop_uuid;
  std::string run_id;
  Timestamp due_at = 0;
  bool pending = false;
  ORCR_FIELDS(LoopFired, loop_uuid, run_id, due_at, pending);
};

struct LoopCoalesced {
  static constexpr std::string_view kKind = "loop.coalesced";
  std::string loop_uuid;
  std::string run_id;
  Timestamp due_at = 0;
  ORCR_FIELDS(LoopCoalesced, loop_uuid, run_id, due_at);
};

struct LoopSkipped {
  static constexpr std::string_view kKind = "loop.skipped";
  std::string loop_uuid;
  Timestamp due_at = 0;
  std::optional<std::string> name;
  std::optional<std::string> reason;
  ORCR_FIELDS(LoopSkipped, loop_uuid, due_at, name, reason);
};

struct LoopRunStarted {
  static constexpr std::string_view kKind = "loop_run.started";
  std::string run_uuid;
  std::string run_id;
  int pid = 0;
  int pgid = 0;
  ORCR_FIELDS(LoopRunStarted, run_uuid, run_id, pid, pgid);
};

struct LoopRunStopping {
  static constexpr std::string_view kKind = "loop_run.stopping";
  std::string run_uuid;
  ORCR_FIELDS(LoopRunStopping, run_uuid);
};

struct LoopRunEnded {
  static constexpr std::string_view kKind = "loop_run.ended";
  std::string run_uuid;
  LoopRunStatus status = LoopRunStatus::ok;
  std::string run_id;
  Nullable<int> exit_code;
  Nullable<int> signal;
  ORCR_FIELDS(LoopRunEnded, run_uuid, status, run_id, exit_code, signal);
};

}  // namespace orcr
