// What the methods of the agents service work with. Each group of them has a file of its own.
#pragma once

#include "common/service/slow_reads.h"
#include "services/agents/fleet.h"
#include "services/agents/selector.h"

namespace orcr::agents {

struct Desk {
  Service& service;
  Records& records;
  Fleet& fleet;
  SlowReads& slow_reads;
};

void offer_admission(Desk desk);     // run, ask
void offer_conversation(Desk desk);  // send, answer, screen
void offer_waiting(Desk desk);       // wait
void offer_logs(Desk desk);          // logs
void offer_listing(Desk desk);       // ls, and the server's status

void offer_history(Desk desk);  // forget, prune

// Nothing more will happen without someone's doing.
inline bool is_settled(const Record& record) {
  const AgentStatus status = record.agent.status;
  // A dialog's words are a moment behind it.
  if (status == AgentStatus::blocked)
    return record.agent.blocked_by != BlockedBy::dialog || record.agent.blocked_detail != "";
  return status != AgentStatus::queued && status != AgentStatus::starting && status != AgentStatus::working &&
         status != AgentStatus::unknown;
}

// handler(desk, request, reply) answers when it can, or returns an error at once.
template <Request R, class Handler>
void offer_later(Desk desk, Handler handler) {
  desk.service.on_later<R>([=](const R& request, const Reply<typename R::Response>& reply) {
    return handler(desk, request, reply);
  });
}

// Keeps watches for as long as a request is open.
template <class Response, class... Watches>
void hold(const Reply<Response>& reply, Watches... watches) {
  if (reply.is_open())
    reply.on_abandoned([held = std::make_shared<std::array<Watch, sizeof...(Watches)>>(
                            std::array{std::move(watches)...})] {});
}

Status check_prompt(const std::string& prompt);

}  // namespace orcr::agents
