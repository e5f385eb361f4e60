// The text of tmux's control mode: commands going in, and replies coming out. See tmux(1).
#pragma once

#include "common/base/text.h"

namespace orcr::tmux {

// One command, in which every word is only a word.
std::string command_line(const Strings& words);

// For an argument that tmux expands as a format.
inline std::string literal(std::string text) { return replace_all(std::move(text), "#", "##"); }

struct CommandReply {
  bool ok = false;
  bool ours = false;  // Not the reply to the command line that tmux was started with.
  Strings lines;
  bool operator==(const CommandReply&) const = default;
};

// Output may be cut anywhere. Notifications are dropped.
class ReplyParser {
 public:
  std::vector<CommandReply> feed(std::string_view bytes);

 private:
  std::string unread_;
  std::optional<std::string> guard_;  // What follows %begin, and must follow the %end or %error too.
  Strings lines_;
};

}  // namespace orcr::tmux
