// The pipeline's dealings with workers and reviewers.
#include "services/dispatcher/stepper.h"

namespace orcr::dispatch {
namespace {

constexpr int kMaxDenials = 50;
constexpr size_t kMaxNoteBytes = 8000;
constexpr Duration kFirstBackoff = minutes(1);
constexpr Duration kLongestBackoff = minutes(30);

Error dialog_error(const Agent& agent) {
  return {
      ErrorCode::blocked,
      fmt::format("{} stopped at a dialog that no agent can get past. If it asks about trusting the folder, "
                  "run again with --trust; if about the permission mode, set \"worker\": {{\"permissions\": "
                  "\"listed\"}} in orcr.json. It says:\n{}",
                  agent.agent.value_or("the agent"), agent.blocked_detail.value_or(""))};
}

}  // namespace

// Gives the errand to the agent that is there, if it can do it, and else to a fresh one.
void Stepper::converse() {
  std::optional<Hand>& hand = work_.hand();
  const Crew& crew = rules_.crew;
  if (hand && work_.errand == Errand::implement && !work_.continuing) {
    const bool other_model = crew.model_for(hand->tier) != crew.model_for(tier_of(work_, config_));
    if (other_model || is_full(*hand)) dismiss(hand);
  }
  if (hand && hand->evicted) dismiss(hand);
  if (hand) return go(Stage::send);
  if (work_.errand == Errand::handoff) work_.errand = Errand::implement;
  work_.continuing = false;
  go(Stage::launch);
}

void Stepper::dismiss(std::optional<Hand>& hand) {
  if (hand) work_.doomed.push_back(hand->uuid);
  hand.reset();
}

void Stepper::on(const Agent& launched) {
  work_.hand() = Hand{.uuid = launched.uuid,
                      .path = launched.path,
                      .provider = launched.agent.value_or(rules_.crew.provider_for(work_)),
                      .tier = tier_of(work_, config_),
                      .queued = launched.queued_for.has_value()};
  work_.rounds.denials = 0;
  work_.ending ? end(*work_.ending) : go(Stage::turn);
}

void Stepper::count_usage(Hand& hand, const Tokens& tokens, std::optional<int> context_percent) {
  const int64_t more = std::max<int64_t>(0, tokens.input + tokens.output - hand.tokens);
  for (int64_t* total : {&hand.tokens, &work_.tokens, &work_.unreported.tokens, &effects_.tokens})
    *total += more;
  if (context_percent) hand.context_percent = context_percent;
}

bool Stepper::stop_if_over_budget() {
  if (work_.tokens <= config_.budget.task_tokens) return false;
  std::string reason = fmt::format("its budget of {} tokens ran out in {}, attempt {}",
                                   config_.budget.task_tokens, work_.phase(), work_.attempt());
  if (!work_.feedback.empty()) reason += fmt::format(". The last error:\n{}", tail_of(work_.feedback, 2000));
  set_aside(reason);
  return true;
}

bool Stepper::is_full(const Hand& hand) const {
  return hand.context_percent.value_or(0) > config_.handoff_at;
}

void Stepper::on(const input::Usage& usage) {
  for (std::optional<Hand>* hand : {&work_.worker, &work_.reviewer}) {
    if (*hand && (*hand)->uuid == usage.uuid) count_usage(**hand, usage.tokens, usage.context_percent);
  }
  if (work_.stage != Stage::turn || stop_if_over_budget()) return;
  if (work_.errand != Errand::implement || !work_.worker || !is_full(*work_.worker)) return;
  if (!rules_.crew.worker_remembers) return;
  if (++work_.rounds.handoffs > kMaxHandoffs) {
    return set_aside(
        fmt::format("it is not done after {} handoffs; split it into smaller tasks", kMaxHandoffs));
  }
  say("handoff",
      fmt::format("the worker has used {}% of its context", work_.worker->context_percent.value_or(0)));
  work_.errand = Errand::handoff;
  work_.continuing = false;
  go(Stage::send);
}

void Stepper::on(const input::TurnEnded& turn) {
  const Agent& agent = turn.agent;
  std::optional<Hand>& hand = work_.hand();
  if (!hand) return converse();
  hand->queued = false;
  hand->idle_since = rules_.now;
  count_usage(*hand, agent.tokens, agent.context_percent);
  if (stop_if_over_budget()) return;

  if (agent.status == AgentStatus::blocked) return blocked(agent);
  if (agent.status == AgentStatus::idle || agent.status == AgentStatus::parked) return replied(turn.reply);
  if (agent.status != AgentStatus::ended && agent.status != AgentStatus::lost) return go(Stage::turn);
  if (agent.exit_reason == ExitReason::completed) {
    hand.reset();
    return replied(turn.reply);
  }
  lose_agent(Sign::agent_died,
             fmt::format("it ended ({}) {}", name_of(agent.exit_reason.value_or(ExitReason::lost)),
                         agent.exit_detail.value_or("")));
}

void Stepper::replied(const std::string& reply) {
  work_.continuing = false;
  work_.rounds.backoffs = 0;
  work_.rounds.denials = 0;
  if (contains(reply, "[MEMORY]")) effects_.reply = reply;
  if (work_.errand == Errand::review) return reviewed(reply);
  if (work_.errand == Errand::handoff) return hand_over(reply);
  work_.note.clear();
  go(Stage::collect);
}

void Stepper::hand_over(const std::string& note) {
  if (!trim(note).empty()) work_.note = head_of(note, kMaxNoteBytes);
  dismiss(work_.worker);
  work_.errand = Errand::implement;
  work_.continuing = false;
  work_.workspace.has_work = true;
  say("handoff", "a fresh worker goes on in the same worktree");
  converse();
}

void Stepper::blocked(const Agent& agent) {
  if (agent.blocked_kind == BlockedKind::limit || agent.blocked_kind == BlockedKind::login) {
    return continue_later(agent);
  }
  switch (agent.blocked_by.value_or(BlockedBy::error)) {
    case BlockedBy::error: return continue_later(agent);
    case BlockedBy::dialog: return halt(dialog_error(agent));
    case BlockedBy::permission:
      if (++work_.rounds.denials > kMaxDenials)
        return lose_agent(Sign::stalled, "it kept asking for permission");
      say(work_.phase(), fmt::format("denied: {}", first_line(agent.blocked_detail.value_or(""))), false);
      return go(Stage::deny);
    case BlockedBy::interrupt:
      if (work_.rounds.denials == 0) return wait_for(Stage::asked, "someone interrupted it");
      work_.continuing = true;  // Some providers end the turn at a denial.
      return go(Stage::send);
    case BlockedBy::question:
      return wait_for(Stage::asked, agent.blocked_detail.value_or("it has a question"));
  }
}

void Stepper::continue_later(const Agent& agent) {
  const std::string provider = rules_.crew.provider_for(work_);
  const Duration delay{std::min(kLongestBackoff.ms, kFirstBackoff.ms << std::min(work_.rounds.backoffs, 5))};
  std::string message;
  if (agent.blocked_kind == BlockedKind::login) {
    effects_.pause = {provider, "login", {}};
    message = provider + " is not logged in; it is paused until you log in and resume";
  } else if (agent.blocked_kind == BlockedKind::limit) {
    const bool known = agent.resets_at.value_or(0) > rules_.now;
    const Timestamp until = known ? agent.resets_at.value_or(0) : rules_.now + delay.ms;
    work_.rounds.backoffs += known ? 0 : 1;
    effects_.pause = {provider, "limit", until};
    message = fmt::format("{} has reached a usage limit; it is paused until {}", provider, to_rfc3339(until));
  } else {
    ++work_.rounds.backoffs;
    work_.wake_at = rules_.now + delay.ms;
    message = fmt::format("trying again in {}: {}", to_string(delay),
                          first_line(agent.blocked_detail.value_or("")));
  }
  say("paused", message, false);
  work_.continuing = true;
  go(Stage::slot);
}

void Stepper::on(const input::Stalled& stalled) {
  lose_agent(Sign::stalled,
             fmt::format("it showed no activity for {}, and was ended", approximate(stalled.quiet)));
}

void Stepper::lose_agent(Sign sign, const std::string& what) {
  const char* role = work_.errand == Errand::review ? "reviewer" : "worker";
  const std::string account = fmt::format("The {} was lost: {}", role, trim(what));
  heal(sign, first_line(account));
  dismiss(work_.hand());
  if (work_.errand == Errand::review) return review_failed(account);
  if (work_.errand == Errand::handoff) return hand_over("");
  const std::string unanswered = work_.feedback;
  fail_attempt("implement", account);
  // The next worker needs what this one was told, more than how this one ended.
  if (!unanswered.empty()) work_.feedback = unanswered;
}

void Stepper::on(const input::Stirred& /*stirred*/) {
  if (work_.stage == Stage::asked) go(Stage::turn);
}

void Stepper::on(const input::Evicted& /*evicted*/) {
  if (work_.worker) work_.worker->evicted = true;
}

}  // namespace orcr::dispatch
