#include "services/tmux/control_text.h"

#include <fmt/format.h>

#include <utility>

namespace orcr::tmux {

std::string command_line(const Strings& words) {
  std::string line;
  for (const std::string& word : words) {
    line += '"';
    for (const char letter : word) {
      const auto byte = static_cast<unsigned char>(letter);
      const bool is_plain = std::isalnum(byte) != 0 || contains("/._-=:", {&letter, 1});
      line += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
    }
    line += "\" ";
  }
  return line + "\n";
}

std::vector<CommandReply> ReplyParser::feed(std::string_view bytes) {
  unread_ += bytes;
  const size_t whole = unread_.rfind('\n') + 1;
  std::vector<CommandReply> replies;
  for (const std::string_view line : lines_of(std::string_view(unread_).substr(0, whole))) {
    if (!guard_) {
      if (line.starts_with("%begin ")) guard_ = line.substr(line.find(' '));
    } else if (const bool ok = line == "%end" + *guard_; ok || line == "%error" + *guard_) {
      replies.push_back({ok, guard_->ends_with(" 1"), std::exchange(lines_, {})});
      guard_.reset();
    } else {
      lines_.emplace_back(line);
    }
  }
  unread_.erase(0, whole);
  return replies;
}

}  // namespace orcr::tmux
