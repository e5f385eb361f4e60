#include "services/agents/turn.h"

namespace orcr::agents {
namespace {

// Claude Code's pulse reads idle for 1 to 3 ms between chained turns.
constexpr Duration kSettle = millis(20);
constexpr Duration kSettleIfMoreMayCome = seconds(1);
// A dialog's hook, which says more than the pulse, comes about as soon.
constexpr Duration kAwaitHook = seconds(1);
constexpr Duration kAwaitPulse = seconds(3);

void open_turn(Turn& turn, const std::string& id) {
  if (!turn.open || turn.stopped) turn.response.clear();
  if (!turn.open) turn.background_shell = false;
  turn.ready = turn.open = true;
  turn.stopped = false;
  turn.block.reset();
  if (!id.empty()) turn.id = id;
}

// Work that orcr did not ask for is an input too, or an earlier idleness would answer for it.
void open_unasked(Turn& turn, const std::string& id) {
  if (!turn.open && !turn.awaiting_receipt) ++turn.input_seq;
  open_turn(turn, id);
}

Step end_turn(Turn turn, std::optional<Block> failure) {
  Step result;
  if (turn.open) result.ended = turn.input_seq - (turn.awaiting_receipt ? 1 : 0);
  if (turn.open && !failure) result.reply = std::move(turn.response);
  turn.block = failure ? std::move(failure) : std::move(turn.closing_question);
  turn.closing_question.reset();
  turn.response.clear();
  turn.ready = true;
  turn.open = turn.stopped = turn.may_go_on = false;
  turn.tools.clear();
  result.next = std::move(turn);
  return result;
}

void clear_dialog(Turn& turn) {
  if (turn.block && turn.block->is_open()) turn.block.reset();
}

bool is_of_another_turn(const Turn& turn, const Signal& signal) {
  return !signal.id.empty() && signal.id != turn.id;
}

Step on_accepted(Turn turn, const Signal& signal) {
  const bool receipt = std::exchange(turn.awaiting_receipt, false);
  if (!receipt) ++turn.input_seq;
  turn.may_go_on = turn.open && !turn.stopped;
  turn.closing_question.reset();
  open_turn(turn, signal.id);
  return {std::move(turn), receipt};
}

void on_stopped(Turn& turn, const Signal& signal) {
  if (!turn.open) open_unasked(turn, signal.id);
  if (is_of_another_turn(turn, signal)) {
    turn.id = signal.id;
    turn.may_go_on = false;
    turn.response.clear();
  }
  clear_dialog(turn);
  turn.stopped = true;
  turn.subagents = signal.subagents;
  turn.background_shell = signal.background_shell;
  if (turn.subagents.empty()) turn.tools.clear();
  if (!trim(signal.text).empty()) turn.response = signal.text;
}

Step on_finished(Turn turn, const Signal& signal) {
  if (is_of_another_turn(turn, signal) || (!turn.open && !signal.id.empty())) return {std::move(turn)};
  if (!turn.open && turn.awaiting_receipt)
    return {std::move(turn)};  // Not a reply to what it has yet to take.
  if (!turn.open && !turn.block) ++turn.input_seq;
  turn.open = true;
  if (!trim(signal.text).empty()) turn.response = signal.text;
  turn.stopped = !turn.subagents.empty();
  return turn.stopped ? Step{std::move(turn)} : end_turn(std::move(turn), std::nullopt);
}

Step on_alarm(Turn turn) {
  if (turn.pulse == Pulse::waiting && !(turn.block && turn.block->is_open())) {
    turn.block = Block{.by = BlockedBy::dialog};
  } else if (!turn.ready) {
    turn.ready = turn.launched;
  } else if (turn.stopped) {
    turn.subagents.clear();
    return end_turn(std::move(turn), std::nullopt);
  } else if (turn.open && turn.pulse == Pulse::idle) {
    return end_turn(std::move(turn), Block{.detail = "its turn ended without a reply"});
  }
  return {std::move(turn)};
}

void on_pulse(Turn& turn, Pulse pulse) {
  // A dialog that was closed at once may never have shown in the pulse.
  const bool came_to_rest = pulse == Pulse::idle && turn.pulse == Pulse::busy;
  if (came_to_rest || (pulse != Pulse::waiting && (turn.pulse == Pulse::waiting || !turn.ready)))
    clear_dialog(turn);
  turn.ready = turn.ready || pulse == Pulse::idle;
  turn.pulse = pulse;
}

}  // namespace

Block interruption() { return {.by = BlockedBy::interrupt, .detail = "its turn was interrupted"}; }

AgentStatus Turn::status() const {
  if (block && (block->is_open() || !awaiting_receipt)) return AgentStatus::blocked;
  if (!ready) return AgentStatus::starting;
  return open || awaiting_receipt ? AgentStatus::working : AgentStatus::idle;
}

Step step(Turn turn, const Signal& signal) {
  using enum Signal::Kind;
  switch (signal.kind) {
    case accepted: return on_accepted(std::move(turn), signal);
    case finished: return on_finished(std::move(turn), signal);
    case alarm: return on_alarm(std::move(turn));
    case failed:
      if (is_of_another_turn(turn, signal)) break;
      return end_turn(std::move(turn), signal.block);
    case stopped: on_stopped(turn, signal); break;
    case pulse: on_pulse(turn, signal.pulse); break;
    case woke: open_unasked(turn, signal.id); break;
    case sent:
      ++turn.input_seq;
      turn.awaiting_receipt = true;
      turn.block.reset();
      break;
    case not_accepted:
      turn.awaiting_receipt = false;
      if (!turn.open && !turn.block) turn.block = signal.block;
      break;
    case launched:
    case ready:
      if (!turn.ready) clear_dialog(turn);
      turn.launched = true;
      turn.ready = turn.ready || signal.kind == ready;
      break;
    case said:
      if (turn.open && !turn.stopped && !is_of_another_turn(turn, signal)) turn.response = signal.text;
      break;
    case tool_started: turn.tools.push_back(signal.id); break;
    case tools_finished:
      std::erase_if(turn.tools, [&](const std::string& tool) { return tool.starts_with(signal.id); });
      if (turn.tools.empty() && turn.open && turn.pulse != Pulse::waiting) clear_dialog(turn);
      break;
    case subagent_started: turn.subagents.push_back(signal.id); break;
    case subagent_finished:
      std::erase(turn.subagents, signal.id);
      turn.may_go_on = turn.may_go_on || turn.stopped;
      break;
    case blocked: turn.block = signal.block; break;
    case will_ask: turn.closing_question = signal.block; break;
    case unblocked: clear_dialog(turn); break;
  }
  return {std::move(turn)};
}

std::optional<Duration> alarm_of(const Turn& turn, Duration background_grace) {
  if (turn.block && turn.block->is_open()) return std::nullopt;
  if (turn.pulse == Pulse::waiting) return kAwaitHook;
  if (turn.pulse == Pulse::busy) return std::nullopt;
  if (!turn.ready) return turn.launched ? std::optional(kAwaitPulse) : std::nullopt;
  if (!turn.stopped)
    return turn.open && turn.pulse == Pulse::idle ? std::optional(kAwaitPulse) : std::nullopt;
  if (!turn.subagents.empty())
    return turn.pulse == Pulse::idle ? std::optional(background_grace) : std::nullopt;
  if (turn.background_shell) return background_grace;
  return turn.may_go_on || turn.pulse == Pulse::unknown ? kSettleIfMoreMayCome : kSettle;
}

}  // namespace orcr::agents
