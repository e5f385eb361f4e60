// Turn tracking, as a pure function: what an agent is doing, from what its provider has signalled.
#pragma once

#include "common/protocol/agents.h"

namespace orcr::agents {

struct Block {
  BlockedKind kind = BlockedKind::unknown;
  BlockedBy by = BlockedBy::error;
  std::string detail;
  std::optional<Timestamp> resets_at;
  std::string handle;  // This and the next: whatever the provider's adapter needs to answer it.
  std::string request;
  Timestamp since = 0;
  ORCR_FIELDS(Block, kind, by, detail, resets_at, handle, request, since);

  // Something is open on the screen that would take a prompt's keys.
  [[nodiscard]] bool is_open() const { return by != BlockedBy::error && by != BlockedBy::interrupt; }
};

// The provider's own running account of itself, where it keeps one. It confirms the hooks.
ORCR_ENUM(Pulse, unknown, busy, idle, waiting);

struct Turn {
  bool launched = false;
  bool ready = false;
  int64_t input_seq = 0;
  bool awaiting_receipt = false;  // For input_seq.
  bool open = false;              // The provider is in a turn.
  std::string id;                 // The provider's name for it.
  bool stopped = false;           // It has said that the turn is over, which has yet to be confirmed.
  bool may_go_on = false;         // It took input in mid-turn, which may become a turn of its own.
  std::string response;
  std::optional<Block> block;
  std::optional<Block> closing_question;
  Strings tools;
  Strings subagents;
  bool background_shell = false;
  Pulse pulse = Pulse::unknown;
  ORCR_FIELDS(Turn, launched, ready, input_seq, awaiting_receipt, open, id, stopped, may_go_on, response,
              block, closing_question, tools, subagents, background_shell, pulse);

  // starting, working, idle or blocked.
  [[nodiscard]] AgentStatus status() const;
  [[nodiscard]] bool has_open_dialog() const {
    return pulse == Pulse::waiting || (block && block->is_open());
  }
};

struct Signal {
  enum class Kind : uint8_t {
    sent,          // orcr is about to deliver a prompt.
    not_accepted,  // orcr has given up on its receipt. With `block`.
    alarm,         // Nothing has happened for as long as alarm_of() said.
    launched,      // It runs, but is ready only once its pulse says so.
    ready,
    accepted,        // A prompt, from orcr or from a person. With the turn's `id`.
    woke,            // A turn of its own, as when background work ends. With the turn's `id`.
    said,            // `text`, on the way to the end of turn `id`.
    tool_started,    // With its `id`.
    tools_finished,  // Those whose id starts with `id`.
    subagent_started,
    subagent_finished,
    stopped,   // The turn looks over. With `text`, `subagents` and `background_shell`.
    finished,  // The turn `id` is over. With `text`.
    failed,    // The turn `id` ended without a reply. With `block`.
    blocked,   // With `block`.
    will_ask,  // When the turn ends, `block` is its question.
    unblocked,
    pulse,
  };
  Kind kind;
  std::string id = {};
  std::string text = {};
  std::optional<Block> block = {};
  Strings subagents = {};
  bool background_shell = false;
  Pulse pulse = Pulse::unknown;
};
using Signals = std::vector<Signal>;

struct Step {
  Turn next;
  bool receipt = false;
  std::optional<int64_t> ended = {};      // The input whose turn has just ended,
  std::optional<std::string> reply = {};  // and its reply, if it ended well.
};

Step step(Turn turn, const Signal& signal);

// How long nothing must happen for an `alarm` to mean something.
std::optional<Duration> alarm_of(const Turn& turn, Duration background_grace);

Block interruption();

}  // namespace orcr::agents
