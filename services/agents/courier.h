// Gets prompts and answers to one agent: one at a time, once each, and never into an open dialog.
#pragma once

#include <list>

#include "common/protocol/terminal.h"
#include "common/service/service.h"
#include "services/agents/records.h"

namespace orcr::agents {

class Courier {
 public:
  struct Links {
    std::function<void(const Signal&)> signal;
    Action look;  // Have the agent read its feeds, after which it calls advance().
  };

  Courier(Service& service, Records& records, Record& record, Links links);

  // Writes a prompt where it can be delivered from, and makes it the record's delivery.
  static Status stage(Record& record, const std::string& prompt, std::string request_id);

  void send(const AgentSend& request, const Reply<AgentDelivery>& reply);
  void answer(const AgentAnswer& request, const Reply<AgentName>& reply);
  void type_keys(const std::string& keys);

  // Around each reading of the feeds.
  void before_reading();
  void advance();

  void on_receipt();
  void on_turn_end(int64_t input_seq, const std::optional<std::string>& response);
  void on_agent_end();

  // Answers a repeated send from what is on record, if that is final.
  static bool answer_from(const SendOutcome& outcome, const AgentSend& request,
                          const Reply<AgentDelivery>& reply);

 private:
  struct Send {
    AgentSend request;
    std::string id;
  };
  struct Caller {
    AgentSend request;
    Reply<AgentDelivery> reply;
  };

  [[nodiscard]] bool is_at_rest() const;
  [[nodiscard]] bool can_begin(const AgentSend& request) const;
  bool waits_for_twin(const AgentSend& request);
  void begin(const Send& send);
  Status put_answer(const AgentAnswer& request, const std::string& id, bool wait);
  void press_until_answered(const std::string& keys, Timestamp asked_at, int presses_left);
  void settle_answers(const Status& outcome);
  void hand_over();
  void await_receipt();
  void publish(const std::string& id, const std::function<void(SendOutcome&)>& change);
  void refuse(const std::string& id, Error error);
  [[nodiscard]] Error dialog_conflict() const;

  Service& service_;
  Records& records_;
  Record& record_;
  Links links_;
  std::list<Send> queue_;  // Not durable: nothing has been acknowledged, and a caller asks again.
  std::map<std::string, Caller> callers_;
  std::optional<Timestamp> answering_;  // When the block began that an answer is on its way to.
  std::vector<Reply<AgentName>> answerers_;
  Watch answer_timer_;
  Watch twin_timer_;
  os::Fd typing_lock_;
  bool handed_over_ = false;

  int enters_ = 0;
  Watch writing_;
  Watch typing_;
  Watch receipt_timer_;
};

// `transcript_unavailable`, about that agent.
Error unavailable(const Record& record, std::string_view cause, std::string message);
// What a caller that wanted a reply is told of an agent that has none to give.
Error no_reply_error(const Record& record);

}  // namespace orcr::agents
