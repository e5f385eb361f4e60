#include "services/agents/courier.h"

#include <fcntl.h>

#include <algorithm>

#include "common/base/random.h"
#include "common/os/spool_writer.h"
#include "common/protocol/terminal.h"

namespace orcr::agents {
namespace {

constexpr const char* kInputFile = "input";
constexpr int kMostEnters = 3;

// How long a provider may take over a prompt of that size.
Duration reading_time(int64_t bytes) { return millis(1500 + (bytes / 4)); }

// It fails if no one is reading.
Status write_to_fifo(const Path& fifo, std::string_view bytes) {
  const os::Fd file = ORCR_TRY(os::open_file(fifo, O_WRONLY | O_NONBLOCK));
  fcntl(file.get(), F_SETPIPE_SZ, 1 << 20);
  return os::write_all(file.get(), bytes);
}

Error about_agent(Error error, const Agent& agent) {
  return std::move(error).with("uuid", agent.uuid).with("path", agent.path);
}

}  // namespace

Error unavailable(const Record& record, std::string_view cause, std::string message) {
  return Error{ErrorCode::transcript_unavailable, std::move(message)}
      .with("uuid", record.uuid())
      .with("status", record.agent.status)
      .with("cause", cause);
}

Error no_reply_error(const Record& record) {
  const Agent& agent = record.agent;
  if (const auto& block = record.turn.block; block && !record.is_gone()) {
    return about_agent({ErrorCode::blocked, fmt::format("{} is blocked: {}; see: orcr agent attach {}",
                                                        agent.path, block->detail, agent.path)},
                       agent)
        .with("blocked_kind", block->kind);
  }
  if (agent.exit_reason == ExitReason::timeout) {
    return about_agent({ErrorCode::timeout, agent.path + " ran out of time; give it a longer --timeout"},
                       agent);
  }
  std::string why = agent.turn_completed_at ? "its last turn ended without text" : "it has finished no turn";
  if (record.is_gone() && agent.exit_reason != ExitReason::completed) {
    why = fmt::format("it ended as {}{}{}", name_of(agent.exit_reason.value_or(ExitReason::lost)),
                      agent.exit_detail ? ": " : "", agent.exit_detail.value_or(""));
  }
  return unavailable(
      record, "no_final_response",
      fmt::format("{} has no response, as {}; see: orcr agent logs {}", agent.path, why, agent.uuid));
}

Courier::Courier(Service& service, Records& records, Record& record, Links links)
    : service_(service), records_(records), record_(record), links_(std::move(links)) {}

Status Courier::stage(Record& record, const std::string& prompt, std::string request_id) {
  const Input input = record.provider().input_for(prompt);
  ORCR_CHECK(os::write_file(record.folder() / kInputFile, input.keys));
  record.delivery = {
      .request = std::move(request_id), .size = std::ssize(prompt), .enter_after = input.enter_after};
  if (record.stranger && record.provider().traits().found_by_prompt)
    record.session.awaited = AwaitedPrompt::of(prompt);
  return {};
}

bool Courier::answer_from(const SendOutcome& outcome, const AgentSend& request,
                          const Reply<AgentDelivery>& reply) {
  if (outcome.error) {
    reply(*outcome.error);
  } else if (request.wait ? outcome.delivery.response.has_value() : outcome.accepted) {
    reply(outcome.delivery);
  }
  return !reply.is_open();
}

Error Courier::dialog_conflict() const {
  const std::string& path = record_.agent.path;
  return state_conflict("dialog_open",
                        fmt::format("{} has a dialog open, which a prompt could approve; use: orcr agent "
                                    "answer {}, or: orcr agent attach --takeover {}",
                                    path, path, path))
      .with("current_status", record_.agent.status);
}

void Courier::send(const AgentSend& request, const Reply<AgentDelivery>& reply) {
  const std::string& id = reply.id();
  callers_.insert_or_assign(id, Caller{request, reply});
  reply.on_abandoned([this, id] {
    callers_.erase(id);
    std::erase_if(queue_, [&](const Send& send) { return send.id == id; });
  });
  if (records_.outcome(id)) return;

  const auto& block = record_.turn.block;
  if (block && block->by == BlockedBy::question) {
    if (const Status put = put_answer({.text = request.prompt}, id, request.wait); !put)
      refuse(id, put.error());
  } else if (record_.turn.has_open_dialog()) {
    refuse(id, dialog_conflict());
  } else {
    queue_.push_back({request, id});
  }
}

void Courier::answer(const AgentAnswer& request, const Reply<AgentName>& reply) {
  const AgentName name{record_.uuid(), record_.agent.path};
  const auto block = record_.turn.block;
  const bool is_asked = block && block->is_open();
  // The first try may have answered, and this must not answer whatever came next.
  if (reply.retried() && (!is_asked || block->since > reply.sent_at())) return reply(name);
  if (!is_asked) {
    return reply(state_conflict("not_asking",
                                name.path + " is asking nothing; to give it a prompt, use: orcr agent send")
                     .with("current_status", record_.agent.status));
  }
  if (block->by == BlockedBy::permission && !request.allow) {
    return reply(
        invalid_request("answer_required", name.path + " asks for permission; give --allow or --deny"));
  }
  if (const Status put = put_answer(request, "", false); !put) return reply(put.error());
  answerers_.push_back(reply);
}

Status Courier::put_answer(const AgentAnswer& request, const std::string& id, bool wait) {
  const Block block = record_.turn.block.value_or(Block{});
  if (answering_ == block.since)
    return state_conflict("being_answered", record_.agent.path + " has just been answered; wait for it");
  const Answer answer = ORCR_TRY(record_.provider().answer(block, request));
  if (!answer.to_hook.empty() && !write_to_fifo(record_.folder() / block.handle, answer.to_hook + "\n"))
    return must_attach(block);
  answering_ = block.since;
  const Send follow_up{{.prompt = answer.prompt.value_or(""), .queue = true, .wait = wait}, id};

  if (!answer.keys.empty()) {
    press_until_answered(answer.keys, block.since, kMostEnters);
    if (answer.prompt) queue_.push_front(follow_up);
    return {};
  }
  if (answer.prompt) {
    begin(follow_up);
    if (record_.delivery) record_.delivery->typed = true;
    return {};
  }
  if (wait) record_.reply_owed_to = id;
  publish(id, [&](SendOutcome& outcome) {
    outcome = {{record_.uuid(), record_.agent.path, AgentStatus::blocked, record_.turn.input_seq}, true};
  });
  links_.signal({Signal::Kind::unblocked});
  return {};
}

// Codex holds a dialog back until nothing has been typed for a second, so that no one approves it by
// accident. A key that comes sooner goes to its input box and starts that second again.
void Courier::press_until_answered(const std::string& keys, Timestamp asked_at, int presses_left) {
  constexpr Duration kQuiet = seconds(2);
  const Timestamp last_typed =
      presses_left == kMostEnters ? record_.agent.turn_delivered_at.value_or(0) : now();
  answer_timer_ = service_.loop().after(millis(last_typed + kQuiet.ms - now()), [=, this] {
    links_.look();
    if (answering_ != asked_at) return;
    if (presses_left < 0) return settle_answers(must_attach(record_.turn.block.value_or(Block{})));
    type_keys(keys);
    press_until_answered(keys, asked_at, presses_left - 1);
  });
}

void Courier::settle_answers(const Status& outcome) {
  answering_.reset();
  answer_timer_ = {};
  for (const auto& reply : std::exchange(answerers_, {})) {
    reply(outcome ? Result<AgentName>({record_.uuid(), record_.agent.path}) : outcome.error());
  }
}

void Courier::type_keys(const std::string& keys) {
  const Path file = record_.folder() / ("keys." + random_word(8));
  log::if_failed(os::write_file(file, keys), "typing");
  service_.tell(TerminalWrite{record_.terminal_id, file}, {.service = record_.agent.terminal.value_or("")});
}

void Courier::before_reading() {
  if (queue_.empty() || typing_lock_ || !record_.provider().traits().announces_tools) return;
  typing_lock_ = os::try_lock(record_.folder() / spool::kTypingLock).value_or(os::Fd());
}

bool Courier::is_at_rest() const {
  const Turn& turn = record_.turn;
  return turn.ready && !turn.open && turn.pulse != Pulse::busy && !turn.has_open_dialog();
}

bool Courier::can_begin(const AgentSend& request) const {
  const Provider& provider = record_.provider();
  const Turn& turn = record_.turn;
  if (!turn.ready || turn.has_open_dialog() || (provider.traits().typed && record_.terminal_id.empty()))
    return false;
  if (is_at_rest() || (request.interrupt && turn.open)) return true;
  // A turn whose reply is owed to one caller takes no one else's prompt.
  if (request.queue || request.wait || !turn.open || !record_.reply_owed_to.empty()) return false;
  if (!provider.traits().takes_input_mid_turn || !record_.agent.managed) return false;
  return !provider.may_open_dialogs(record_.agent.permissions) || (typing_lock_ && turn.tools.empty());
}

// Agents that are known by their prompts must not be given the same one at once.
bool Courier::waits_for_twin(const AgentSend& request) {
  const auto is_twin = [&](const auto& holder) {
    const auto& awaited = holder.second->session.awaited;
    return awaited && awaited->is_fresh() && awaited->is(request.prompt);
  };
  if (!record_.stranger || std::ranges::none_of(records_.holders(), is_twin)) return false;
  twin_timer_ = service_.loop().after(millis(250), links_.look);
  return true;
}

void Courier::advance() {
  const auto& block = record_.turn.block;
  if (!block || block->since != answering_) settle_answers({});
  if (block && block->is_open()) {
    std::erase_if(queue_, [&](const Send& send) {
      if (send.request.queue || send.request.wait) return false;
      refuse(send.id, dialog_conflict());
      return true;
    });
  }
  const auto next = std::ranges::find_if(
      queue_, [&](const Send& send) { return !record_.delivery && can_begin(send.request); });
  if (next != queue_.end() && !waits_for_twin(next->request)) {
    const Send send = std::move(*next);
    queue_.erase(next);
    const std::string_view keys = record_.provider().traits().interrupt_keys;
    const bool interrupts =
        send.request.interrupt && record_.turn.open && !record_.turn.stopped && !keys.empty();
    if (interrupts) type_keys(std::string(keys));
    begin(send);
    if (record_.delivery) record_.delivery->typed = !interrupts;
  }
  if (record_.delivery) hand_over();
  if (!writing_ && !typing_) typing_lock_ = {};
}

void Courier::begin(const Send& send) {
  if (const Status staged = stage(record_, send.request.prompt, send.id); !staged)
    return refuse(send.id, staged.error());
  if (!record_.provider().traits().keeps_transcript) {
    std::ignore = spool::append(record_.folder(), {.kind = spool::Kind::prompt, .text = send.request.prompt});
  }
  if (!record_.reply_owed_to.empty()) {
    publish(std::exchange(record_.reply_owed_to, {}), [&](SendOutcome& outcome) {
      outcome.error =
          about_agent({ErrorCode::blocked, "another caller interrupted the turn; send the prompt again"},
                      record_.agent)
              .with("blocked_kind", BlockedKind::unknown);
    });
  }
  if (send.request.wait) record_.reply_owed_to = send.id;
  const AgentStatus before =
      record_.agent.status == AgentStatus::parked ? AgentStatus::parked : record_.turn.status();
  links_.signal({Signal::Kind::sent});
  record_.agent.turn_delivered_at = now();
  publish(send.id, [&](SendOutcome& outcome) {
    outcome.delivery = {record_.uuid(), record_.agent.path, before, record_.turn.input_seq};
  });
}

// The record is committed first, and the file goes as it is delivered, so doing this twice delivers once.
void Courier::hand_over() {
  Delivery& delivery = record_.delivery.value();
  const bool by_terminal = record_.provider().traits().typed;
  if (by_terminal && record_.terminal_id.empty()) return;
  delivery.typed = delivery.typed || is_at_rest();
  if (!delivery.typed) return;
  if (std::exchange(handed_over_, true)) return await_receipt();

  const Path folder = record_.folder();
  if (!by_terminal) {
    return records_.store().after_commit([folder] {
      if (rename((folder / kInputFile).c_str(), (folder / spool::kNextPrompt).c_str()) == 0)
        std::ignore = write_to_fifo(folder / spool::kWakeFifo, "\n");
    });
  }
  const auto written = [this, delivery](const Result<Done>&) {
    writing_ = {};
    typing_ =
        service_.loop().after(delivery.enter_after.value_or(reading_time(delivery.size)), [this, delivery] {
          typing_ = {};
          if (delivery.enter_after) type_keys("\r");
          links_.look();
        });
  };
  writing_ = service_.ask(TerminalWrite{record_.terminal_id, folder / kInputFile}, written,
                          {.service = record_.agent.terminal.value_or("")});
}

// The text is never typed again. Enter is, while the provider sits at its prompt, in case it swallowed one.
void Courier::await_receipt() {
  if (!record_.provider().traits().typed || writing_ || typing_ || !is_at_rest()) {
    receipt_timer_ = {};
    return;
  }
  if (receipt_timer_) return;
  receipt_timer_ = service_.loop().after(millis((int64_t{1000} << enters_) - 500), [this] {
    links_.look();
    if (!std::exchange(receipt_timer_, {})) return;
    if (enters_++ < kMostEnters) {
      type_keys("\r");
    } else {
      const std::string why = "it gave no receipt for the prompt, so whether it has it is unknown";
      const auto failed = [&](SendOutcome& outcome) {
        outcome.error = about_agent(
            server_error("delivery_unknown", fmt::format("{}: {}; see: orcr agent screen {}",
                                                         record_.agent.path, why, record_.agent.path)),
            record_.agent);
      };
      const std::string id = std::exchange(record_.delivery, {}).value_or(Delivery{}).request;
      publish(id, failed);
      if (record_.reply_owed_to == id) record_.reply_owed_to.clear();
      handed_over_ = false;
      enters_ = 0;
      links_.signal({.kind = Signal::Kind::not_accepted, .block = Block{.detail = why}});
    }
    links_.look();
  });
}

void Courier::on_receipt() {
  const auto delivery = std::exchange(record_.delivery, {});
  if (delivery) publish(delivery->request, [](SendOutcome& outcome) { outcome.accepted = true; });
  handed_over_ = false;
  enters_ = 0;
  writing_ = {};
  typing_ = {};
  receipt_timer_ = {};
}

void Courier::on_turn_end(int64_t input_seq, const std::optional<std::string>& response) {
  const std::string id = record_.reply_owed_to;
  if (id.empty() || input_seq < records_.outcome(id).value_or(SendOutcome{}).delivery.input_seq) return;
  record_.reply_owed_to.clear();
  publish(id, [&](SendOutcome& outcome) {
    if (response && !trim(*response).empty()) {
      outcome.delivery.response = FinalText{*response};
    } else {
      outcome.error = no_reply_error(record_);
    }
  });
}

void Courier::on_agent_end() {
  const Error gone = not_found(record_.agent.path +
                               " ended before it took the prompt; see: orcr agent wait " + record_.uuid())
                         .with("target", record_.agent.path);
  if (const auto delivery = std::exchange(record_.delivery, {}))
    publish(delivery->request, [&](SendOutcome& outcome) { outcome.error = gone; });
  on_turn_end(INT64_MAX, std::nullopt);
  for (const Send& send : std::exchange(queue_, {})) refuse(send.id, gone);
  settle_answers(gone);
  on_receipt();
  typing_lock_ = {};
}

void Courier::publish(const std::string& id, const std::function<void(SendOutcome&)>& change) {
  if (id.empty()) return;
  SendOutcome outcome = records_.outcome(id).value_or(SendOutcome{});
  change(outcome);
  records_.set_outcome(id, outcome);
  const auto caller = callers_.find(id);
  if (caller != callers_.end() && answer_from(outcome, caller->second.request, caller->second.reply))
    callers_.erase(caller);
}

void Courier::refuse(const std::string& id, Error error) {
  if (const auto caller = callers_.extract(id)) caller.mapped().reply(std::move(error));
}

}  // namespace orcr::agents
