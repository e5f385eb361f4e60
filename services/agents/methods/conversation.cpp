// agent.send, agent.answer and agent.screen.
#include "services/agents/desk.h"

namespace orcr::agents {
namespace {

template <class Request>
Result<RecordPtr> living_target(Desk desk, const Request& request, std::optional<Timestamp> as_of = {}) {
  RecordPtr record = ORCR_TRY(Selector(desk.records, request, as_of).one(request.target));
  if (!record->is_gone()) desk.fleet.find(record->uuid())->look();
  if (!record->is_gone()) return record;
  return not_found(record->agent.path + " has ended; start another, with: orcr agent run")
      .with("target", request.target);
}

bool lacks_pane(const Record& record) {
  return !is_settled(record) && !record.turn.ready && record.terminal_id.empty();
}

Error no_pane_yet(const Agent& agent) {
  return state_conflict("no_pane", fmt::format("{} is still {}; wait for it, or give send --queue",
                                               agent.path, name_of(agent.status)))
      .with("current_status", agent.status);
}

Status send(Desk desk, const AgentSend& request, const Reply<AgentDelivery>& reply) {
  if (const auto outcome = desk.records.outcome(reply.id());
      outcome && Courier::answer_from(*outcome, request, reply))
    return {};
  ORCR_CHECK(check_prompt(request.prompt));
  if (request.queue && request.interrupt)
    return invalid_request("conflicting_flags", "give --queue or --interrupt, not both");
  const auto record = living_target(desk, request, first_try_of(reply));
  // Looking at the agent may have brought the receipt.
  if (const auto outcome = desk.records.outcome(reply.id());
      outcome && Courier::answer_from(*outcome, request, reply))
    return {};
  if (!record) return record.error();
  if (lacks_pane(**record) && !request.queue && !request.wait) return no_pane_yet((*record)->agent);
  LiveAgent& agent = *desk.fleet.find((*record)->uuid());
  agent.courier().send(request, reply);
  agent.look();
  return {};
}

Status answer(Desk desk, const AgentAnswer& request, const Reply<AgentName>& reply) {
  if (!request.allow && !request.text)
    return invalid_request("answer_required", "give --allow, --deny or the text of an answer");
  if (request.text) ORCR_CHECK(check_prompt(*request.text));
  LiveAgent& agent = *desk.fleet.find(ORCR_TRY(living_target(desk, request, first_try_of(reply)))->uuid());
  agent.courier().answer(request, reply);
  agent.look();
  return {};
}

Status screen(Desk desk, const AgentScreen& request, const Reply<AgentScreenText>& reply) {
  const RecordPtr record = ORCR_TRY(living_target(desk, request));
  if (record->terminal_id.empty()) return no_pane_yet(record->agent);
  desk.service.call(TerminalRead{record->terminal_id},
                    [record, reply](const Result<PaneText>& pane) {
                      reply(pane ? Result<AgentScreenText>({record->uuid(), record->agent.path, pane->text})
                                 : pane.error());
                    },
                    {.service = record->agent.terminal.value_or(""), .patient = false});
  return {};
}

}  // namespace

void offer_conversation(Desk desk) {
  offer_later<AgentSend>(desk, send);
  offer_later<AgentAnswer>(desk, answer);
  offer_later<AgentScreen>(desk, screen);
}

}  // namespace orcr::agents
