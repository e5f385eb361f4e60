// agent.wait.
#include "services/agents/desk.h"

namespace orcr::agents {
namespace {

WaitOutcome outcome_of(const Record& record) {
  const Agent& agent = record.agent;
  WaitOutcome outcome{.uuid = agent.uuid,
                      .path = agent.path,
                      .status = agent.status,
                      .exit_reason = agent.exit_reason,
                      .exit_detail = agent.exit_detail,
                      .blocked_kind = agent.blocked_kind,
                      .blocked_by = agent.blocked_by,
                      .blocked_detail = agent.blocked_detail,
                      .resets_at = agent.resets_at,
                      .next = {"none", ""}};
  if (!is_settled(record)) {
    outcome.reason = "wait_timeout";
  } else if (agent.blocked_kind) {
    outcome.reason = fmt::format("blocked:{}", name_of(*agent.blocked_kind));
    outcome.next = {"attach", "orcr agent attach " + agent.path};
  } else if (!record.is_gone() || agent.exit_reason == ExitReason::completed) {
    outcome.reason = record.is_gone() ? "completed" : "turn_complete";
    outcome.background_running = record.turn.background_shell && !record.is_gone();
    outcome.next = {"logs_last_response", "orcr agent logs " + agent.path + " --last-response"};
  } else {
    outcome.reason = name_of(agent.exit_reason.value_or(
        agent.status == AgentStatus::lost ? ExitReason::lost : ExitReason::failed));
    if (agent.exit_reason == ExitReason::reaped)
      outcome.next = {"logs_history", "orcr agent logs " + agent.uuid};
  }
  outcome.ok = outcome.next.kind.starts_with("logs_");
  return outcome;
}

WaitResult result_of(Desk desk, const AgentWait& request, const std::vector<RecordPtr>& records,
                     bool timed_out) {
  WaitResult result{.all_ok = true, .timed_out = timed_out, .decision_seq = desk.service.known_seq()};
  for (const RecordPtr& record : records) {
    if (request.any && !timed_out && !is_settled(*record)) {
      result.pending.push_back(record->uuid());
      continue;
    }
    WaitOutcome& outcome = result.targets.emplace_back(outcome_of(*record));
    result.all_ok = result.all_ok && outcome.ok;
    if (auto text = request.responses && outcome.ok ? desk.records.response(record->uuid()) : std::nullopt)
      outcome.response = FinalText{std::move(*text)};
  }
  return result;
}

Status wait(Desk desk, const AgentWait& request, const Reply<WaitResult>& reply) {
  const auto records = std::make_shared<const std::vector<RecordPtr>>(
      ORCR_TRY(Selector(desk.records, request, first_try_of(reply)).many(request.targets)));
  // The search for one that holds things up goes on from the last that did, so a change costs little.
  const auto is_over = [records, any = request.any, at = size_t{0}]() mutable {
    for (size_t tried = 0; tried < records->size(); ++tried, at = (at + 1) % records->size()) {
      if (is_settled(*(*records)[at]) == any) return any;
    }
    return !any;
  };
  const auto finish = [=](bool timed_out) {
    return [=] { reply(result_of(desk, request, *records, timed_out)); };
  };
  hold(reply, desk.fleet.until(*records, is_over, finish(false)),
       request.timeout
           ? desk.service.loop().after(millis(reply.sent_at() + request.timeout->ms - now()), finish(true))
           : Watch());
  return {};
}

}  // namespace

void offer_waiting(Desk desk) { offer_later<AgentWait>(desk, wait); }

}  // namespace orcr::agents
