// The files through which the programs in an agent's pane speak with the agents service. They are in
// `.orcr` within the agent's data directory.
#pragma once

#include "common/protocol/method.h"

namespace orcr::spool {

inline constexpr const char* kFolder = ".orcr";
inline constexpr const char* kFile = "spool";  // One Report a line, in JSON.
// The service holds this while it types in mid-turn, and a tool's hook waits for it. So no dialog can open
// under the prompt and take its Enter.
inline constexpr const char* kTypingLock = "typing.lock";
inline constexpr const char* kNextPrompt =
    "next";  // For a oneshot provider, with a FIFO that says when to look.
inline constexpr const char* kWakeFifo = "wake";

inline constexpr size_t kMaxTextBytes = size_t{32} << 20;

ORCR_ENUM(Kind, ready, accepted, done, blocked, usage, answered, interrupted, tool_started, tool_finished,
          native,    // `text` is the payload of a provider's own hook.
          terminal,  // `text` is an OSC sequence that the provider printed.
          prompt);   // What orcr delivered, for providers that keep no transcript.

struct Report {
  Kind kind = Kind::ready;
  Timestamp ts = 0;
  std::string text;
  std::optional<std::string> what;     // The kind of block, or the tool's name.
  std::optional<std::string> answer;   // The FIFO on which the reporter waits for an answer.
  std::optional<std::string> session;  // What the provider can resume the conversation by.
  std::optional<Timestamp> resets_at;
  std::optional<int64_t> input;
  std::optional<int64_t> output;
  std::optional<int64_t> cached;
  std::optional<int> context;
  ORCR_FIELDS(Report, kind, ts, text, what, answer, session, resets_at, input, output, cached, context);
};

}  // namespace orcr::spool
