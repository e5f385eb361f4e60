// Finds the OSC sequences in a terminal's output, which may be cut anywhere.
#pragma once

#include "common/base/text.h"

namespace orcr::tap {

class OscScanner {
 public:
  // What stood between ESC ] and the terminator, for each sequence that these bytes complete.
  Strings feed(std::string_view bytes) {
    Strings found;
    for (const char byte : bytes) {
      const bool escaped = std::exchange(after_escape_, byte == '\x1b');
      if (inside_ && (byte == '\a' || (escaped && byte == '\\'))) found.push_back(body_);
      if (escaped || byte == '\a' || body_.size() > kLongest) {
        inside_ = escaped && byte == ']';
        body_.clear();
      } else if (inside_ && !after_escape_) {
        body_ += byte;
      }
    }
    return found;
  }

 private:
  static constexpr size_t kLongest = 4096;
  std::string body_;
  bool inside_ = false;
  bool after_escape_ = false;
};

}  // namespace orcr::tap
