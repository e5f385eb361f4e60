#include "services/agents/live_agent.h"

#include <algorithm>

#include "common/protocol/agent_events.h"
#include "common/protocol/agent_path.h"
#include "services/agents/mirror.h"

namespace orcr::agents {
namespace {

std::string how_it_exited(const os::JobState& state, const Record& record) {
  if (state.failure) return *state.failure;
  const Path errors = record.folder() / "errors";
  const std::string text =
      os::read_range(errors, std::max<int64_t>(0, os::size_of(errors) - 4000), 4000).value_or("");
  std::string last_words(trim(tail_of(text, 2200)));
  if (!record.provider().traits().typed && !last_words.empty()) return last_words;
  return "it ended with " + to_string(state.exit.value_or(os::Exit{})) +
         (last_words.empty() ? "" : ": " + last_words);
}

}  // namespace

LiveAgent::LiveAgent(Service& service, Records& records, RecordPtr record, Action changed)
    : service_(service),
      records_(records),
      record_(std::move(record)),
      agent_(record_->agent),
      changed_(std::move(changed)),
      job_(record_->folder()),
      feeds_(service.loop(), *record_, [this] { look(); }),
      courier_(service, records, *record_,
               {[this](const Signal& signal) { take(signal); }, [this] { look(); }}),
      screen_watch_(
          service, *record_,
          [this](const Signal& signal) {
            take(signal);
            look();
          },
          [this](const std::string& keys) { courier_.type_keys(keys); }) {}

void LiveAgent::start() {
  records_.store().emit(agent_.uuid, QueuePromoted{agent_.uuid});
  agent_.starting_at = now();
  agent_.terminal = chosen_terminal(service_.config());
  record_->may_have_process = true;
  set_status(AgentStatus::starting);
  if (!job_.is_prepared())
    return end(ExitReason::failed, "its launch file has gone, as after a power cut; run it again");
  if (const Status watching = feeds_.watch(); !watching)
    return end(ExitReason::failed, watching.error().message);
  open_pane(false);
  save();
}

void LiveAgent::resume() {
  if (const int64_t ahead = record_->status_since - awake_ms();
      ahead > 0) {  // The machine has been restarted.
    record_->status_since -= ahead;
    if (record_->deadline) *record_->deadline -= ahead;
  }
  if (!record_->may_have_process) return;
  if (record_->stranger && record_->has_ended()) return let_stranger_go();
  const bool never_started = agent_.managed && !job_.state() && !job_.is_prepared();
  if (!record_->has_ended() && (!feeds_.watch() || never_started))
    return end(ExitReason::lost, "its data directory has gone");
  if (record_->has_ended() && !job_.stop()) return on_job_end(job_.state().value_or(os::JobState{}));
  if (!record_->is_gone() && record_->terminal_id.empty() &&
      (job_.is_prepared() || os::is_alive(job_.state().value_or(os::JobState{}).shim)))
    open_pane(true);
  look();
}

std::string LiveAgent::wanted_workspace() const {
  if (agent_.status == AgentStatus::parked) return "idle";
  return contains(agent_.path, "/") ? std::string(agent_path::first_segment(agent_.path)) : "default";
}

void LiveAgent::open_pane(bool maybe_running) {
  const TerminalSpawn request{job_.shim_command(), wanted_workspace(), agent_.path, maybe_running};
  const auto opened = [this, workspace = request.workspace](const Result<Pane>& pane) {
    terminal_call_ = {};
    if (!pane) return end(ExitReason::failed, pane.error().message);
    set_pane(*pane, workspace);
    look();
  };
  terminal_call_ = service_.ask(request, opened, {.service = agent_.terminal.value_or("")});
}

void LiveAgent::set_pane(const Pane& pane, const std::string& workspace) {
  agent_.pane_id = pane.pane_id;
  agent_.herdr_session = pane.session;
  record_->terminal_id = pane.terminal_id;
  record_->workspace = workspace;
  records_.store().emit(agent_.uuid, AgentLocationChanged{agent_.uuid, pane.pane_id, pane.terminal_id});
}

void LiveAgent::place_pane() {
  const std::string workspace = wanted_workspace();
  if (terminal_call_) return;
  agent_.move_state = MoveState::none;
  if (record_->terminal_id.empty() || workspace == record_->workspace) return;
  agent_.move_state = agent_.status == AgentStatus::parked ? MoveState::parking : MoveState::unparking;
  const auto moved = [this, workspace](const Result<Pane>& pane) {
    terminal_call_ = {};
    record_->workspace = workspace;  // A pane that will not move works as well where it is.
    if (pane) set_pane(*pane, workspace);
    look();
  };
  terminal_call_ = service_.ask(TerminalMove{record_->terminal_id, workspace}, moved,
                                {.service = agent_.terminal.value_or("")});
}

// A moment later, so that it is never ahead of a reply, and an agent that is soon done needs none.
void LiveAgent::mark_pane() {
  if (record_->terminal_id.empty() || std::exchange(marked_, agent_.status) == agent_.status) return;
  marking_ = service_.loop().after(millis(50), [this] {
    marking_ = service_.ask(TerminalMark{record_->terminal_id, agent_.agent.value_or(""), agent_.status},
                            [](const Result<Done>&) {}, {.service = agent_.terminal.value_or("")});
  });
}

void LiveAgent::mirror(const Stranger& seen) {
  if (std::exchange(record_->stranger, seen) == seen) return;
  if (seen.pane_id != agent_.pane_id) set_pane({seen.pane_id, seen.terminal_id, seen.session}, "");
  look();
}

void LiveAgent::let_stranger_go() {
  if (agent_.exit_reason != ExitReason::killed) return on_job_end({});
  terminal_call_ =
      service_.ask(TerminalClose{record_->terminal_id}, [this](const Result<Done>&) { on_job_end({}); },
                   {.service = agent_.terminal.value_or("")});
}

void LiveAgent::look() {
  if (!record_->may_have_process) return;
  // Read first: what it signalled before it exited is then sure to be in the feeds.
  const auto job = job_.state();
  courier_.before_reading();
  for (const Signal& signal : feeds_.read()) {
    if (!record_->is_gone()) take(signal);
  }
  report_usage();
  if (!record_->is_gone() && !feeds_.has_backlog()) settle();
  if (job && !feeds_.has_backlog()) check_job(*job);
  save();
}

void LiveAgent::take(const Signal& signal) {
  Step result = step(std::move(record_->turn), signal);
  record_->turn = std::move(result.next);
  if (result.receipt) courier_.on_receipt();
  if (!result.ended) return;

  // Usually this is `working` already. A turn that began and ended between two looks shows it too.
  if (agent_.status != AgentStatus::blocked) set_status(AgentStatus::working);
  records_.set_response(agent_.uuid, result.reply);
  if (result.reply) {
    agent_.turn_completed_at = now();
    const std::string& transcript = record_->session.transcript;
    records_.store().emit(agent_.uuid, AgentTurnCompleted{agent_.uuid, *result.ended});
    records_.store().emit(
        agent_.uuid,
        AgentResponseCaptured{agent_.uuid,
                              transcript.empty() ? (record_->folder() / spool::kFile).string() : transcript});
  }
  courier_.on_turn_end(*result.ended, result.reply);
}

void LiveAgent::settle() {
  courier_.advance();
  const auto& stranger = record_->stranger;
  const AgentStatus status =
      stranger ? mirrored_status(stranger->status, record_->turn) : record_->turn.status();
  if (status == AgentStatus::idle && agent_.gc == Gc::immediate && agent_.turn_completed_at)
    return end(ExitReason::completed);
  if (status != AgentStatus::idle || agent_.status != AgentStatus::parked) set_status(status);
  if (agent_.managed) {
    place_pane();
    mark_pane();
  }
  screen_watch_.update();
  arm_alarm();
}

void LiveAgent::arm_alarm() {
  const auto delay = alarm_of(record_->turn, service_.config().timings.background_grace);
  wire::Raw turn = delay ? wire::pack(record_->turn) : wire::Raw();
  if (turn == alarmed_turn_) return;
  alarmed_turn_ = turn;
  alarm_ = !delay ? Watch() : service_.loop().after(*delay, [this, turn] {
    look();
    if (alarmed_turn_ != turn || record_->is_gone()) return;
    alarmed_turn_ = {};
    take({Signal::Kind::alarm});
    look();
  });
}

void LiveAgent::check_job(const os::JobState& state) {
  if (state.exit && !state.hung_up) end(ExitReason::failed, how_it_exited(state, *record_));
  if (shim_gone_) return on_job_end(state);
  if (shim_exit_) return;
  shim_exit_ = service_.loop().on_exit(state.shim, [this] {
    shim_gone_ = true;
    if (!job_.state()) return on_job_end({});
    look();
  });
}

void LiveAgent::on_job_end(const os::JobState& state) {
  if (!state.exit) job_.kill_orphans();
  record_->may_have_process = false;
  if (!record_->is_gone()) {
    agent_.exit_detail = "its pane has gone";
    set_status(AgentStatus::lost);
    courier_.on_agent_end();
  }
  save();
}

void LiveAgent::park() {
  set_status(AgentStatus::parked);
  look();
}

void LiveAgent::end(std::optional<ExitReason> reason, std::optional<std::string> detail) {
  if (record_->has_ended()) return;
  agent_.exit_reason = reason;
  if (detail) agent_.exit_detail = std::move(detail);
  agent_.ended_at = now();
  agent_.move_state = MoveState::none;
  set_status(AgentStatus::ended);
  records_.store().emit(agent_.uuid, AgentEnded{agent_.uuid, reason});
  courier_.on_agent_end();
  screen_watch_.update();
  terminal_call_ = {};
  marking_ = {};
  alarm_ = {};
  save();
  records_.store().after_commit([this] {
    if (record_->stranger) return let_stranger_go();
    if (!job_.stop() && !shim_exit_) return on_job_end(job_.state().value_or(os::JobState{}));
    look();
  });
}

void LiveAgent::set_status(AgentStatus status) {
  const Turn& turn = record_->turn;
  const std::optional<Block> block = status == AgentStatus::blocked ? turn.block : std::nullopt;
  const auto kind = block ? std::optional(block->kind) : std::nullopt;
  const bool is_news =
      status != agent_.status || kind != agent_.blocked_kind || turn.input_seq != agent_.input_seq;
  agent_.input_seq = turn.input_seq;
  agent_.blocked_kind = kind;
  agent_.blocked_by = block ? std::optional(block->by) : std::nullopt;
  agent_.blocked_detail = block ? std::optional(block->detail) : std::nullopt;
  agent_.resets_at = block ? block->resets_at : std::nullopt;
  agent_.tool_running = status == AgentStatus::working && (!turn.tools.empty() || turn.stopped);
  if (!is_news) return;

  agent_.status = status;
  agent_.last_status_change_at = now();
  record_->status_since = record_->last_activity = awake_ms();
  if (status != AgentStatus::parked)
    agent_.idle_since = status == AgentStatus::idle ? std::optional(now()) : std::nullopt;
  agent_.parked_at = status == AgentStatus::parked ? std::optional(now()) : std::nullopt;
  records_.store().emit(agent_.uuid,
                        AgentStatusChanged{agent_.uuid, status, turn.input_seq, kind, agent_.exit_reason});
}

void LiveAgent::report_usage() {
  const Session& session = record_->session;
  if (agent_.tokens == session.tokens && agent_.context_percent == session.context_percent) return;
  agent_.tokens = session.tokens;
  agent_.context_percent = session.context_percent;
  records_.store().emit(agent_.uuid, AgentUsage{agent_.uuid, agent_.tokens, agent_.context_percent});
}

void LiveAgent::save() {
  wire::Raw packed = wire::pack(*record_);
  if (packed == saved_) return;
  saved_ = std::move(packed);
  records_.save(*record_, saved_);
  changed_();
}

}  // namespace orcr::agents
