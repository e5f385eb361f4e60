// Generated from `orcr api schema` by scripts/sdk. Do not edit.

export const ORCR_PROTOCOL = 1;

export const PROTOCOL_METHODS = [
  "agent.answer",
  "agent.ask",
  "agent.attach.heartbeat",
  "agent.attach.prepare",
  "agent.attach.release",
  "agent.kill",
  "agent.logs",
  "agent.ls",
  "agent.prune",
  "agent.run",
  "agent.screen",
  "agent.send",
  "agent.wait",
  "api.schema",
  "api.snapshot",
  "events.subscribe",
  "journal.read",
  "loop.create",
  "loop.logs",
  "loop.ls",
  "loop.pause",
  "loop.resume",
  "loop.rm",
  "loop.run.ls",
  "loop.run.start",
  "loop.run.stop",
  "memory.add",
  "memory.consolidate",
  "memory.learn",
  "memory.list",
  "memory.remove",
  "memory.search",
  "project.find",
  "server.handshake",
  "server.restart",
  "server.status",
  "server.stop",
  "swarm.cleanup",
  "swarm.direct",
  "swarm.start",
  "swarm.status",
  "swarm.wait",
  "task.backup",
  "task.check",
  "task.claim",
  "task.count",
  "task.create",
  "task.depend",
  "task.export",
  "task.graph",
  "task.import_progress",
  "task.list",
  "task.list_lines",
  "task.note",
  "task.remove",
  "task.restore",
  "task.show",
  "task.update",
  "watch.open",
  "work.cancel",
  "work.checkout",
  "work.decide",
  "work.preview",
  "work.start",
] as const;

export const STREAMING_METHODS = [
  "events.subscribe",
  "watch.open",
] as const;

export const WAITING_METHODS = [
  "agent.ask",
  "agent.logs",
  "agent.prune",
  "agent.send",
  "agent.wait",
  "journal.read",
  "loop.logs",
  "loop.rm",
  "loop.run.stop",
  "swarm.cleanup",
  "swarm.start",
  "swarm.wait",
  "task.backup",
  "task.check",
  "task.export",
  "task.import_progress",
  "task.restore",
  "work.cancel",
  "work.checkout",
  "work.preview",
  "work.start",
] as const;

export const EVENT_KINDS = [
  "agent.created",
  "agent.ended",
  "agent.location_changed",
  "agent.response_captured",
  "agent.status_changed",
  "agent.turn_completed",
  "agent.usage",
  "attach.ended",
  "attach.started",
  "gate.flaky",
  "landing.gated",
  "loop.coalesced",
  "loop.created",
  "loop.ended",
  "loop.fired",
  "loop.paused",
  "loop.removed",
  "loop.resumed",
  "loop.skipped",
  "loop_run.ended",
  "loop_run.started",
  "loop_run.stopping",
  "memory.consolidated",
  "queue.promoted",
  "store.backed_up",
  "swarm.changed",
  "task.claim_lost",
  "task.created",
  "task.loaded",
  "task.status_changed",
  "task.updated",
  "work.ended",
  "work.healed",
  "work.stage",
  "worktree.replaced",
] as const;

export const ERROR_CODES = [
  "invalid_request",
  "server_error",
  "transcript_unavailable",
  "environment_error",
  "integration_missing",
  "timeout",
  "blocked",
  "not_found",
  "state_conflict",
] as const;

export interface Methods {
  /** Answer a permission prompt or a question. */
  "agent.answer": { params: AgentAnswerParams; result: AgentName };
  /** Run an agent for one reply. */
  "agent.ask": { params: AgentRunParams; result: AgentAnswered };
  /** Renew a lease. */
  "agent.attach.heartbeat": { params: AttachHeartbeatParams; result: LeaseRenewed };
  /** Take a lease, and get the command that shows the pane. */
  "agent.attach.prepare": { params: AttachPrepareParams; result: AttachLease };
  /** Give a lease back. */
  "agent.attach.release": { params: AttachReleaseParams; result: LeaseReleased };
  /** End agents, and answer once their processes are gone. */
  "agent.kill": { params: AgentKillParams; result: KillResult };
  /** Read an agent's transcript or last response. */
  "agent.logs": { params: AgentLogsParams; result: AgentLog };
  /** List agents. */
  "agent.ls": { params: AgentLsParams; result: AgentList };
  /** Delete the data directories of forgotten agents. */
  "agent.prune": { params: AgentPruneParams; result: PrunedFolders };
  /** Queue a new agent. */
  "agent.run": { params: AgentRunParams; result: AgentQueued };
  /** Read the text in an agent's pane. */
  "agent.screen": { params: AgentScreenParams; result: AgentScreenText };
  /** Deliver a prompt, and answer once the agent has it. */
  "agent.send": { params: AgentSendParams; result: AgentDelivery };
  /** Wait until agents have settled. */
  "agent.wait": { params: AgentWaitParams; result: WaitResult };
  /** Describe every method and event, in JSON Schema. */
  "api.schema": { params: ApiSchemaParams; result: Record<string, unknown> };
  /** Give every agent and loop that has not ended. */
  "api.snapshot": { params: ApiSnapshotParams; result: Snapshot };
  /** Stream the events after a cursor. */
  "events.subscribe": { params: EventsSubscribeParams; result: Subscribed };
  /** Read the events after a cursor. */
  "journal.read": { params: JournalReadParams; result: JournalPage };
  /** Run a command on a schedule, or once. */
  "loop.create": { params: LoopCreateParams; result: OneLoop };
  /** Read what a loop's runs printed, and what orcr did. */
  "loop.logs": { params: LoopLogsParams; result: LoopLog };
  /** List loops, oldest first. */
  "loop.ls": { params: LoopLsParams; result: LoopList };
  /** Stop loops from firing. */
  "loop.pause": { params: LoopPauseParams; result: LoopsUpdated };
  /** Let paused loops fire again. */
  "loop.resume": { params: LoopResumeParams; result: LoopsUpdated };
  /** End loops. */
  "loop.rm": { params: LoopRmParams; result: LoopsRemoved };
  /** List a loop's runs, oldest first. */
  "loop.run.ls": { params: LoopRunLsParams; result: LoopRunList };
  /** Run a loop's command now. */
  "loop.run.start": { params: LoopRunStartParams; result: OneLoopRun };
  /** Stop runs, and the agents beneath them. */
  "loop.run.stop": { params: LoopRunStopParams; result: RunsStopped };
  /** Store a memory, or grow surer of one that says the same. */
  "memory.add": { params: MemoryAddParams; result: OneMemory };
  /** Merge near-duplicates and drop what has faded. */
  "memory.consolidate": { params: MemoryConsolidateParams; result: Consolidation };
  /** Store each [MEMORY] line of an agent's reply. */
  "memory.learn": { params: MemoryLearnParams; result: Memories };
  /** List memories, the latest learned first. */
  "memory.list": { params: MemoryListParams; result: Memories };
  /** Forget memories. */
  "memory.remove": { params: MemoryRemoveParams; result: Memories };
  /** Recall memories, by relevance weighted by confidence. */
  "memory.search": { params: MemorySearchParams; result: Memories };
  /** Give the project of a folder, as task, swarm and memory methods want it. */
  "project.find": { params: ProjectFindParams; result: Project };
  /** Answer once every service has started. */
  "server.handshake": { params: ServerHandshakeParams; result: Handshake };
  /** Restart a service, as config.json now has it. */
  "server.restart": { params: ServerRestartParams; result: ServerState };
  /** Report on the server and its services. */
  "server.status": { params: ServerStatusParams; result: ServerReport };
  /** Stop the server. Agents keep running. */
  "server.stop": { params: ServerStopParams; result: ServerState };
  /** Remove stale worktrees and branches, after saving their work. */
  "swarm.cleanup": { params: SwarmCleanupParams; result: Removals };
  /** Pause, resume, scale, focus or stop a project's runs. */
  "swarm.direct": { params: SwarmDirectParams; result: RunViews };
  /** Start working off a project's tasks. */
  "swarm.start": { params: SwarmStartParams; result: RunStarted };
  /** Report on all the work in a project. */
  "swarm.status": { params: SwarmStatusParams; result: SwarmReport };
  /** Wait until a run has finished. */
  "swarm.wait": { params: SwarmWaitParams; result: RunSummary };
  /** Make and verify a backup of every project. */
  "task.backup": { params: TaskBackupParams; result: TaskFile };
  /** Verify the whole store. */
  "task.check": { params: TaskCheckParams; result: StoreHealth };
  /** Take that or the next ready task. */
  "task.claim": { params: TaskClaimParams; result: Claim };
  /** Count tasks by status. */
  "task.count": { params: TaskCountParams; result: TaskCounts };
  /** Create a task. */
  "task.create": { params: TaskCreateParams; result: OneTask };
  /** Make a task wait for another, or no longer. */
  "task.depend": { params: TaskDependParams; result: OneTask };
  /** Write every task to a JSON Lines file. */
  "task.export": { params: TaskExportParams; result: TaskFile };
  /** A task, then all that is beneath it or that those depend on. */
  "task.graph": { params: TaskGraphParams; result: ManyTasks };
  /** Wait for the next step of a long import of that file. */
  "task.import_progress": { params: TaskImportProgressParams; result: ImportProgress };
  /** List tasks, by priority and then age. */
  "task.list": { params: TaskListParams; result: ManyTasks };
  /** What task.list finds, as text: far less to send for a long list. */
  "task.list_lines": { params: TaskListLinesParams; result: TaskLines };
  /** Add a note to tasks. */
  "task.note": { params: TaskNoteParams; result: ManyTasks };
  /** Hide tasks until they are reopened. */
  "task.remove": { params: TaskRemoveParams; result: ManyTasks };
  /** Rebuild a damaged store, or take one project back to a backup. */
  "task.restore": { params: TaskRestoreParams; result: Restoration };
  /** Tasks in full, with their evidence and why they are not ready. */
  "task.show": { params: TaskShowParams; result: ManyTasks };
  /** Edit, close, reopen, defer or set aside tasks: all of them or none. */
  "task.update": { params: TaskUpdateParams; result: ManyTasks };
  /** Give a snapshot, and stream every event after it. */
  "watch.open": { params: WatchOpenParams; result: WatchOpened };
  /** Stop tasks' agents, save their work and set them aside. */
  "work.cancel": { params: WorkCancelParams; result: ManyTasks };
  /** Get a worktree that holds a task's work. */
  "work.checkout": { params: WorkCheckoutParams; result: CheckedOut };
  /** Release held changes, or send them back. */
  "work.decide": { params: WorkDecideParams; result: ManyTasks };
  /** Say what work.start would do. */
  "work.preview": { params: WorkPreviewParams; result: WorkPlan };
  /** Start carrying one task to its landing. */
  "work.start": { params: WorkStartParams; result: RunStarted };
}

export interface Events {
  "agent.created": AgentCreated;
  "agent.ended": AgentEnded;
  "agent.location_changed": AgentLocationChanged;
  "agent.response_captured": AgentResponseCaptured;
  "agent.status_changed": AgentStatusChanged;
  "agent.turn_completed": AgentTurnCompleted;
  "agent.usage": AgentUsage;
  "attach.ended": AttachEnded;
  "attach.started": AttachStarted;
  "gate.flaky": GateFlaky;
  "landing.gated": BatchGated;
  "loop.coalesced": LoopCoalesced;
  "loop.created": LoopCreated;
  "loop.ended": LoopChange;
  "loop.fired": LoopFired;
  "loop.paused": LoopChange;
  "loop.removed": LoopChange;
  "loop.resumed": LoopChange;
  "loop.skipped": LoopSkipped;
  "loop_run.ended": LoopRunEnded;
  "loop_run.started": LoopRunStarted;
  "loop_run.stopping": LoopRunStopping;
  "memory.consolidated": MemoryConsolidated;
  "queue.promoted": QueuePromoted;
  "store.backed_up": StoreBackedUp;
  "swarm.changed": SwarmChanged;
  "task.claim_lost": TaskClaimLost;
  "task.created": TaskCreated;
  "task.loaded": TasksLoaded;
  "task.status_changed": TaskStatusChanged;
  "task.updated": TaskUpdated;
  "work.ended": WorkEnded;
  "work.healed": WorkHealed;
  "work.stage": WorkProgressed;
  "worktree.replaced": BranchReplaced;
}

export interface Agent {
  agent: string | null;
  blocked_by?: "question" | "permission" | "dialog" | "error" | "interrupt";
  blocked_detail?: string;
  blocked_kind?: "question" | "limit" | "login" | "unknown";
  context_percent?: number;
  created_at: number;
  cwd: string | null;
  data_dir: string;
  effort: string | null;
  ended_at?: number;
  exit_detail?: string;
  exit_reason?: "completed" | "reaped" | "killed" | "canceled" | "failed" | "timeout" | "lost";
  gc: "auto" | "immediate" | "never";
  herdr_session?: string;
  idle_since?: number;
  input_seq: number;
  last_status_change_at: number;
  managed: boolean;
  model: string | null;
  move_state: "none" | "parking" | "unparking";
  pane_id: string | null;
  parent_id?: string;
  parent_path?: string;
  parked_at?: number;
  path: string;
  permissions: "read-only" | "listed" | "workspace" | "bypass";
  queue_position?: number;
  queued_for?: string;
  quiet_ms?: number;
  resets_at?: number;
  short_id: string;
  starting_at?: number;
  status: "queued" | "starting" | "working" | "idle" | "blocked" | "parked" | "ended" | "lost" | "unknown";
  terminal?: string;
  tokens: Tokens;
  tool_running: boolean;
  turn_completed_at?: number;
  turn_delivered_at?: number;
  uuid: string;
}

export interface AgentAnswerParams {
  allow?: boolean;
  caller_id?: string;
  caller_path?: string;
  target?: string;
  text?: string;
}

export interface AgentAnswered {
  path: string;
  response: FinalText;
  uuid: string;
}

export interface AgentCounts {
  blocked: number;
  live: number;
  queued: number;
  unknown_marked_panes: number;
  unmanaged: number;
  unmarked_panes: number;
}

export interface AgentCreated {
  agent: string;
  managed?: boolean;
  path: string;
  status: "queued" | "starting" | "working" | "idle" | "blocked" | "parked" | "ended" | "lost" | "unknown";
  uuid: string;
}

export interface AgentDelivery {
  delivered_while: "queued" | "starting" | "working" | "idle" | "blocked" | "parked" | "ended" | "lost" | "unknown";
  input_seq: number;
  path: string;
  response?: FinalText;
  uuid: string;
}

export interface AgentEnded {
  exit_reason: "completed" | "reaped" | "killed" | "canceled" | "failed" | "timeout" | "lost" | null;
  uuid: string;
}

export interface AgentKillParams {
  caller_id?: string;
  caller_path?: string;
  force?: boolean;
  preview?: boolean;
  targets?: Array<string>;
}

export interface AgentList {
  agents: Array<Agent>;
}

export interface AgentLocationChanged {
  pane_id: string;
  terminal_id: string;
  uuid: string;
}

export interface AgentLog {
  created_at: number;
  cursor?: string;
  entries?: Array<LogEntry>;
  more: boolean;
  path: string;
  resolved: string;
  response?: FinalText;
  uuid: string;
}

export interface AgentLogsParams {
  after?: string;
  caller_id?: string;
  caller_path?: string;
  follow?: boolean;
  last_response?: boolean;
  tail?: number;
  target?: string;
}

export interface AgentLsParams {
  agent?: string;
  all?: boolean;
  caller_id?: string;
  caller_path?: string;
  managed?: boolean;
  pattern?: string;
  status?: "queued" | "starting" | "working" | "idle" | "blocked" | "parked" | "ended" | "lost" | "unknown";
  unmanaged?: boolean;
}

export interface AgentName {
  path: string;
  uuid: string;
}

export interface AgentPruneParams {
  preview?: boolean;
}

export interface AgentQueued {
  agent: Agent;
  permissions: "read-only" | "listed" | "workspace" | "bypass";
}

export interface AgentResponseCaptured {
  transcript_locator: string;
  uuid: string;
}

export interface AgentRunParams {
  agent?: string;
  allow_commands?: Array<string>;
  allow_tools?: Array<string>;
  caller_id?: string;
  caller_path?: string;
  cwd?: string;
  effort?: string;
  env?: Record<string, string>;
  extra_env?: Record<string, string>;
  gc?: string;
  model?: string;
  name?: string;
  path?: string;
  permissions?: "read-only" | "listed" | "workspace" | "bypass";
  prompt?: string;
  resume?: string;
  timeout?: string;
  trust?: boolean;
}

export interface AgentScreenParams {
  caller_id?: string;
  caller_path?: string;
  target?: string;
}

export interface AgentScreenText {
  path: string;
  text: string;
  uuid: string;
}

export interface AgentSendParams {
  caller_id?: string;
  caller_path?: string;
  interrupt?: boolean;
  prompt?: string;
  queue?: boolean;
  target?: string;
  wait?: boolean;
}

export interface AgentStatusChanged {
  blocked_kind?: "question" | "limit" | "login" | "unknown";
  exit_reason?: "completed" | "reaped" | "killed" | "canceled" | "failed" | "timeout" | "lost";
  input_seq?: number;
  status: "queued" | "starting" | "working" | "idle" | "blocked" | "parked" | "ended" | "lost" | "unknown";
  uuid: string;
}

export interface AgentTurnCompleted {
  input_seq: number;
  uuid: string;
}

export interface AgentUsage {
  context_percent?: number;
  tokens: Tokens;
  uuid: string;
}

export interface AgentWaitParams {
  any?: boolean;
  caller_id?: string;
  caller_path?: string;
  responses?: boolean;
  targets?: Array<string>;
  timeout?: string;
}

export type ApiSchemaParams = Record<string, never>;

export type ApiSnapshotParams = Record<string, never>;

export interface AttachEnded {
  lease_id: string;
  reason?: string;
  uuid: string;
}

export interface AttachHeartbeatParams {
  lease_id?: string;
}

export interface AttachLease {
  command: Array<string>;
  lease_id: string;
  path: string;
  takeover: boolean;
  ttl_ms: number;
  uuid: string;
}

export interface AttachPrepareParams {
  caller_id?: string;
  caller_path?: string;
  client_pid?: number;
  takeover?: boolean;
  target?: string;
}

export interface AttachReleaseParams {
  lease_id?: string;
}

export interface AttachStarted {
  lease_id: string;
  mode: string;
  uuid: string;
}

export interface BatchGated {
  branch: string;
  message: string;
  passed: boolean;
  project: string;
  speculative: boolean;
  task: string;
}

export interface BranchReplaced {
  message: string;
  project: string;
  saved?: string;
  task: string;
}

export interface CheckedOut {
  path: string;
}

export interface Claim {
  project: Project;
  task: Task;
  token: string;
}

export interface Consolidation {
  dropped: Array<Memory>;
  merged: Array<MemoryMerge>;
}

export interface Drift {
  lost: number;
  repaired: number;
  unknown_marked_panes: number;
  unmarked_panes: number;
}

export interface EventsSubscribeParams {
  since_seq?: number;
}

export interface Evidence {
  at: number;
  attempt: number;
  ok: boolean;
  stage: string;
  text: string;
}

export interface FinalText {
  final: boolean;
  text: string;
}

export interface GateFlaky {
  message: string;
  project: string;
  task: string;
  tree: string;
}

export interface Handshake {
  pid: number;
  protocol: number;
  ready: boolean;
  store: string;
}

export interface HerdrStatus {
  bin: string | null;
  protocol: number | null;
  reachable: boolean;
  session: string;
  session_running: boolean;
  socket: string | null;
  version: string | null;
}

export interface ImportProgress {
  records: number;
  stage: string;
}

export interface Integration {
  herdr: boolean;
  orcr: boolean;
}

export interface JournalEntry {
  fields: unknown;
  kind: string;
  ref: string;
  seq: number;
  ts: number;
}

export interface JournalPage {
  cursor: number;
  entries: Array<JournalEntry>;
  head: number;
}

export interface JournalReadParams {
  kinds?: Array<string>;
  ref?: string;
  since?: number;
  wait?: boolean;
}

export interface KillResult {
  all_killed: boolean;
  killed: Array<AgentName>;
  preview?: boolean;
  skipped: Array<SkippedAgent>;
  targets?: Array<KillTarget>;
}

export interface KillTarget {
  managed: boolean;
  path: string;
  status: "queued" | "starting" | "working" | "idle" | "blocked" | "parked" | "ended" | "lost" | "unknown";
  uuid: string;
}

export interface LeaseReleased {
  released: boolean;
}

export interface LeaseRenewed {
  ok: boolean;
}

export interface LogEntry {
  input_tokens?: number;
  kind: "text" | "thinking" | "tool_use" | "tool_result" | "other";
  output_tokens?: number;
  role: string;
  text: string;
  timestamp?: string;
  tool?: string;
}

export interface LoopChange {
  ended_reason: "removed" | "removed_by_run" | "fired" | "missed" | null;
  status: "active" | "paused" | "ended";
  uuid: string;
}

export interface LoopCoalesced {
  due_at: number;
  loop_uuid: string;
  run_id: string;
}

export interface LoopCreateParams {
  caller_id?: string;
  command?: Array<string>;
  cron?: string;
  cwd?: string;
  env?: Record<string, string>;
  max_concurrency?: number;
  name?: string;
  once_at?: string;
  overlap?: string;
  timeout?: string;
  tz?: string;
}

export interface LoopCreated {
  cadence: string;
  name: string;
  uuid: string;
}

export interface LoopFired {
  due_at: number;
  loop_uuid: string;
  pending: boolean;
  run_id: string;
}

export interface LoopInfo {
  argv: Array<string>;
  cadence: string;
  cadence_kind: "cron" | "once";
  cadence_text: string;
  cancel: string;
  created_at: number;
  cwd: string;
  ended_reason: "removed" | "removed_by_run" | "fired" | "missed" | null;
  last_fire_at: number | null;
  max_concurrency: number;
  name: string;
  next_fire_at: number | null;
  next_fire_text?: string;
  overlap: "queue" | "skip";
  runs: Array<LoopRun>;
  status: "active" | "paused" | "ended";
  timeout?: string;
  tz: string;
  uuid: string;
}

export interface LoopList {
  loops: Array<LoopInfo>;
}

export interface LoopLog {
  cursor: string;
  ended: boolean;
  lines: Array<LoopLogLine>;
}

export interface LoopLogLine {
  run: string;
  source: "orcr" | "command";
  stream?: string;
  text: string;
  ts: number;
}

export interface LoopLogsParams {
  after?: string;
  name?: string;
  run?: string;
  source?: "orcr" | "command";
  tail?: number;
}

export interface LoopLsParams {
  all?: boolean;
  names?: Array<string>;
  status?: "active" | "paused" | "ended";
}

export interface LoopPauseParams {
  names?: Array<string>;
}

export interface LoopReason {
  name: string;
  reason: string;
}

export interface LoopResumeParams {
  names?: Array<string>;
}

export interface LoopRmParams {
  caller_id?: string;
  caller_path?: string;
  kill_active?: boolean;
  names?: Array<string>;
}

export interface LoopRun {
  agents: number;
  created_at: number;
  due_at: number;
  ended_at: number | null;
  exit_code: number | null;
  kind: "scheduled" | "manual";
  loop: string;
  loop_uuid: string;
  path: string;
  pgid: number | null;
  pid: number | null;
  run_id: string;
  signal: number | null;
  started_at: number | null;
  status: "pending" | "running" | "stopping" | "ok" | "failed" | "timeout" | "stopped" | "canceled";
  uuid: string;
}

export interface LoopRunEnded {
  exit_code: number | null;
  run_id: string;
  run_uuid: string;
  signal: number | null;
  status: "pending" | "running" | "stopping" | "ok" | "failed" | "timeout" | "stopped" | "canceled";
}

export interface LoopRunList {
  runs: Array<LoopRun>;
}

export interface LoopRunLsParams {
  all?: boolean;
  name?: string;
  status?: "pending" | "running" | "stopping" | "ok" | "failed" | "timeout" | "stopped" | "canceled";
}

export interface LoopRunStartParams {
  caller_id?: string;
  name?: string;
}

export interface LoopRunStarted {
  pgid: number;
  pid: number;
  run_id: string;
  run_uuid: string;
}

export interface LoopRunStopParams {
  name?: string;
  run?: string;
}

export interface LoopRunStopping {
  run_uuid: string;
}

export interface LoopSkipped {
  due_at: number;
  loop_uuid: string;
  name?: string;
  reason?: string;
}

export interface LoopState {
  name: string;
  status: "active" | "paused" | "ended";
}

export interface LoopSummary {
  name: string;
  next_fire_at: number | null;
  status: string;
}

export interface LoopsRemoved {
  removed: Array<LoopReason>;
  skipped: Array<LoopReason>;
}

export interface LoopsUpdated {
  skipped: Array<LoopReason>;
  updated: Array<LoopState>;
}

export interface ManyTasks {
  tasks: Array<Task>;
}

export interface Memories {
  memories: Array<Memory>;
}

export interface Memory {
  confidence: number;
  created_at: number;
  id: string;
  learned_at: number;
  pinned: boolean;
  tags: Array<string>;
  task?: string;
  text: string;
  times_learned: number;
  type: "lesson" | "decision" | "gotcha" | "pattern";
}

export interface MemoryAddParams {
  pin?: boolean;
  project?: ProjectParams;
  tags?: Array<string>;
  task?: string;
  text?: string;
  type?: "lesson" | "decision" | "gotcha" | "pattern";
}

export interface MemoryConsolidateParams {
  dry_run?: boolean;
  project?: ProjectParams;
}

export interface MemoryConsolidated {
  dropped: number;
  merged: number;
  project: string;
}

export interface MemoryLearnParams {
  project?: ProjectParams;
  reply?: string;
  task?: string;
}

export interface MemoryListParams {
  limit?: number;
  project?: ProjectParams;
  type?: "lesson" | "decision" | "gotcha" | "pattern";
}

export interface MemoryMerge {
  id: string;
  into: string;
  text: string;
}

export interface MemoryRemoveParams {
  ids?: Array<string>;
  project?: ProjectParams;
}

export interface MemorySearchParams {
  limit?: number;
  project?: ProjectParams;
  text?: string;
}

export interface Need {
  command: string;
  detail: string;
  kind: string;
  task?: string;
}

export interface NextStep {
  command: string;
  kind: string;
}

export interface OneLoop {
  loop: LoopInfo;
}

export interface OneLoopRun {
  run: LoopRun;
}

export interface OneMemory {
  memory: Memory;
}

export interface OneTask {
  task: Task;
}

export interface ProcessId {
  pid: number;
  started: number;
}

export interface Project {
  id: string;
  root: string;
}

export interface ProjectFindParams {
  folder?: string;
}

export interface ProjectParams {
  id?: string;
  root?: string;
}

export interface ProviderPause {
  provider: string;
  reason: string;
  until?: number;
}

export interface PrunedFolders {
  folders: Array<string>;
}

export interface QueueEntry {
  agent: string;
  path: string;
  uuid: string;
}

export interface QueuePromoted {
  uuid: string;
}

export interface Removal {
  kind: string;
  name: string;
  saved?: string;
}

export interface Removals {
  removed: Array<Removal>;
}

export interface Restoration {
  from: string;
  rebuilt: boolean;
  saved?: string;
  tasks: number;
  warnings: Array<string>;
}

export interface RunOptionsParams {
  agent?: string;
  base_branch?: string;
  folder?: string;
  model?: string;
  project?: ProjectParams;
  trust?: boolean;
}

export interface RunStarted {
  branch: string;
  run: string;
  since: number;
  warnings: Array<string>;
}

export interface RunSummary {
  blocked: Array<string>;
  elapsed_ms: number;
  error?: WireError;
  gate_runs: number;
  landed: Array<string>;
  needs: Array<Need>;
  outcome?: "landed" | "set_aside" | "held" | "interrupted" | "timed_out" | "closed";
  remaining: Array<string>;
  run: string;
  tokens: number;
}

export interface RunView {
  branch: string;
  gate_runs: number;
  landed: number;
  manager?: string;
  reason?: string;
  run: string;
  scope: TaskScope;
  started_at: number;
  state: "running" | "paused" | "stopping" | "stopped";
  task?: string;
  tokens: number;
  workers: number;
}

export interface RunViews {
  swarms: Array<RunView>;
}

export interface RunsStopped {
  skipped: Array<SkippedRun>;
  stopped: Array<LoopRun>;
}

export type ServerHandshakeParams = Record<string, never>;

export interface ServerReport {
  counts: AgentCounts;
  drift: Drift;
  herdr: HerdrStatus;
  integrations: Record<string, Integration>;
  loops: Array<LoopSummary>;
  loops_firing: boolean;
  pid: number;
  protocol: number;
  services: Array<ServiceStatus>;
  socket: string;
  store: string;
  terminal: string;
  uptime_ms: number;
  version: string;
  warnings: Array<string>;
}

export interface ServerRestartParams {
  service?: string;
}

export interface ServerState {
  status: string;
  supervisor?: ProcessId;
}

export type ServerStatusParams = Record<string, never>;

export interface ServerStopParams {
  restarting?: boolean;
}

export interface ServiceStatus {
  error?: string;
  name: string;
  pid: number | null;
  restarts: number;
  state: "starting" | "running" | "restarting" | "failed";
}

export interface SkippedAgent {
  path: string;
  reason: string;
  uuid: string;
}

export interface SkippedRun {
  reason: string;
  run_id: string;
  status: "pending" | "running" | "stopping" | "ok" | "failed" | "timeout" | "stopped" | "canceled";
}

export interface Snapshot {
  agents: Array<Agent>;
  loops: Array<LoopInfo>;
  queue: Array<QueueEntry>;
  snapshot_seq: number;
}

export interface StoreBackedUp {
  path: string;
  tasks: number;
}

export interface StoreHealth {
  backups: Array<string>;
  path: string;
  tasks: number;
}

export interface Subscribed {
  from_seq: number;
  subscription: string;
}

export interface SwarmChanged {
  message: string;
  project: string;
  run: string;
  state: "running" | "paused" | "stopping" | "stopped";
}

export interface SwarmCleanupParams {
  dry_run?: boolean;
  env?: Record<string, string>;
  project?: ProjectParams;
}

export interface SwarmDirectParams {
  branch?: string;
  caller_role?: string;
  directive?: "pause" | "resume" | "scale" | "focus" | "stop";
  epic?: string;
  force?: boolean;
  project?: ProjectParams;
  run?: string;
  workers?: number;
}

export interface SwarmReport {
  gate_runs: number;
  merge_queue: Array<WorkView>;
  needs: Array<Need>;
  paused_providers: Array<ProviderPause>;
  queue: TaskCounts;
  reason?: string;
  state: "running" | "paused" | "stopping" | "stopped";
  swarms: Array<RunView>;
  tokens: number;
  waiting: Array<WaitingTask>;
  workers: Array<WorkView>;
}

export interface SwarmStartParams {
  env?: Record<string, string>;
  manager?: boolean;
  options?: RunOptionsParams;
  scope?: TaskScopeParams;
  until_done?: boolean;
  workers?: number;
}

export interface SwarmStatusParams {
  project?: ProjectParams;
}

export interface SwarmWaitParams {
  run?: string;
}

export interface Task {
  acceptance: string;
  areas: Array<string>;
  attempts: number;
  blocked_reason?: string;
  branch?: string;
  budget_tokens?: number;
  close_reason?: string;
  closed_at?: number;
  commit?: string;
  created_at: number;
  deferred_until?: number;
  depends_on: Array<string>;
  description: string;
  estimate?: number;
  evidence?: Array<Evidence>;
  id: string;
  labels: Array<string>;
  links?: Array<TaskLink>;
  metadata: Record<string, string>;
  not_ready?: string;
  notes: Array<string>;
  owner?: string;
  parent?: string;
  priority: number;
  removed_at?: number;
  status: "open" | "in_progress" | "blocked" | "closed";
  tier: "fast" | "balanced" | "deep";
  title: string;
  tokens: number;
  type: string;
  updated_at: number;
}

export type TaskBackupParams = Record<string, never>;

export type TaskCheckParams = Record<string, never>;

export interface TaskClaimLost {
  id: string;
  owner: string;
  project: string;
  why: "closed" | "removed" | "set_aside" | "requeued" | "branch_changed" | "edges_changed";
}

export interface TaskClaimParams {
  id?: string;
  owner?: string;
  project?: ProjectParams;
}

export interface TaskCountParams {
  project?: ProjectParams;
  scope?: TaskScopeParams;
}

export interface TaskCounts {
  blocked: number;
  closed: number;
  in_progress: number;
  open: number;
  ready: number;
}

export interface TaskCreateParams {
  project?: ProjectParams;
  task?: TaskEditParams;
}

export interface TaskCreated {
  id: string;
  project: string;
  status: "open" | "in_progress" | "blocked" | "closed";
  type: string;
}

export interface TaskDependParams {
  caller_task?: string;
  id?: string;
  on?: string;
  project?: ProjectParams;
  remove?: boolean;
}

export interface TaskEditParams {
  acceptance?: string;
  after?: Array<string>;
  areas?: Array<string>;
  deferred_until?: number;
  description?: string;
  estimate?: number;
  labels?: Array<string>;
  metadata?: Record<string, string>;
  parent?: string;
  priority?: number;
  reason?: string;
  remove_areas?: Array<string>;
  remove_labels?: Array<string>;
  status?: "open" | "in_progress" | "blocked" | "closed";
  tier?: "fast" | "balanced" | "deep";
  title?: string;
  type?: string;
}

export interface TaskExportParams {
  file?: string;
  project?: ProjectParams;
}

export interface TaskFile {
  path: string;
  tasks: number;
}

export interface TaskFilterParams {
  areas?: Array<string>;
  childless?: boolean;
  epic?: string;
  labels?: Array<string>;
  limit?: number;
  parent?: string;
  status?: "open" | "in_progress" | "blocked" | "closed";
  text?: string;
  type?: string;
  view?: "unclosed" | "all" | "ready" | "blocked" | "removed";
}

export interface TaskGraphParams {
  id?: string;
  project?: ProjectParams;
}

export interface TaskImportProgressParams {
  file?: string;
}

export interface TaskLines {
  lines: string;
}

export interface TaskLink {
  id: string;
  type: string;
}

export interface TaskListLinesParams {
  filter?: TaskFilterParams;
  project?: ProjectParams;
}

export interface TaskListParams {
  filter?: TaskFilterParams;
  project?: ProjectParams;
}

export interface TaskNoteParams {
  ids?: Array<string>;
  project?: ProjectParams;
  text?: string;
}

export interface TaskRemoveParams {
  caller_task?: string;
  ids?: Array<string>;
  project?: ProjectParams;
}

export interface TaskRestoreParams {
  caller_role?: string;
  file?: string;
  project?: ProjectParams;
}

export interface TaskScope {
  epic?: string;
  ids: Array<string>;
  label?: string;
}

export interface TaskScopeParams {
  epic?: string;
  ids?: Array<string>;
  label?: string;
}

export interface TaskShowParams {
  ids?: Array<string>;
  project?: ProjectParams;
}

export interface TaskStatusChanged {
  commit?: string;
  id: string;
  owner?: string;
  previous: "open" | "in_progress" | "blocked" | "closed";
  project: string;
  reason?: string;
  status: "open" | "in_progress" | "blocked" | "closed";
}

export interface TaskUpdateParams {
  caller_task?: string;
  ids?: Array<string>;
  project?: ProjectParams;
  set?: TaskEditParams;
}

export interface TaskUpdated {
  changed: Array<string>;
  id: string;
  project: string;
}

export interface TasksLoaded {
  created: number;
  project: string;
  updated: number;
}

export interface Tokens {
  cached: number;
  input: number;
  output: number;
}

export interface WaitOutcome {
  background_running: boolean;
  blocked_by?: "question" | "permission" | "dialog" | "error" | "interrupt";
  blocked_detail?: string;
  blocked_kind?: "question" | "limit" | "login" | "unknown";
  exit_detail?: string;
  exit_reason?: "completed" | "reaped" | "killed" | "canceled" | "failed" | "timeout" | "lost";
  next: NextStep;
  ok: boolean;
  path: string;
  reason: string;
  resets_at?: number;
  response?: FinalText;
  status: "queued" | "starting" | "working" | "idle" | "blocked" | "parked" | "ended" | "lost" | "unknown";
  uuid: string;
}

export interface WaitResult {
  all_ok: boolean;
  decision_seq: number;
  pending: Array<string>;
  targets: Array<WaitOutcome>;
  timed_out: boolean;
}

export interface WaitingTask {
  reason: string;
  task: string;
}

export type WatchOpenParams = Record<string, never>;

export interface WatchOpened {
  snapshot: Snapshot;
  snapshot_seq: number;
  subscription: string;
}

export interface WireError {
  code: "invalid_request" | "server_error" | "transcript_unavailable" | "environment_error" | "integration_missing" | "timeout" | "blocked" | "not_found" | "state_conflict";
  details: Record<string, unknown>;
  message: string;
}

export interface WorkCancelParams {
  caller_task?: string;
  ids?: Array<string>;
  project?: ProjectParams;
}

export interface WorkCheckoutParams {
  env?: Record<string, string>;
  id?: string;
  project?: ProjectParams;
}

export interface WorkDecideParams {
  caller_role?: string;
  ids?: Array<string>;
  project?: ProjectParams;
  rejection?: string;
}

export interface WorkEnded {
  commit?: string;
  message: string;
  outcome: "landed" | "set_aside" | "held" | "interrupted" | "timed_out" | "closed";
  project: string;
  run: string;
  task: string;
}

export interface WorkHealed {
  message: string;
  project: string;
  run: string;
  sign: "stalled" | "agent_died" | "orphaned" | "landed_unclosed";
  task: string;
}

export interface WorkPlan {
  branch: string;
  gate: Array<string>;
  model?: string;
  outcome: string;
  prompt: string;
  reviewer?: string;
  task: Task;
  worker: string;
}

export interface WorkPreviewParams {
  start?: WorkStartParams;
}

export interface WorkProgressed {
  attempt: number;
  message: string;
  ok: boolean;
  project: string;
  run: string;
  stage: string;
  task: string;
}

export interface WorkStartParams {
  env?: Record<string, string>;
  id?: string;
  options?: RunOptionsParams;
  timeout?: string;
}

export interface WorkView {
  age_ms: number;
  agent?: string;
  attempt: number;
  branch: string;
  context_percent?: number;
  run: string;
  stage: string;
  task: string;
  tier: "fast" | "balanced" | "deep";
  title: string;
  tokens: number;
  worktree?: string;
}
