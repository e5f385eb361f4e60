// A screenful of text, and the measuring of text in cells. LC_CTYPE must be a UTF-8 locale.
#pragma once

#include <utility>

#include "common/base/text.h"

namespace orcr::top {

enum class Tone : uint8_t { plain, faint, strong, accent, good, warning, bad };

struct Span {
  std::string text;
  Tone tone = Tone::plain;
  bool inverse = false;
  bool operator==(const Span&) const = default;
};
using Line = std::vector<Span>;

struct Size {
  int width = 80;
  int height = 24;
};

struct Picture {
  std::vector<Line> lines;
  std::optional<int> cursor;  // Its column on the last line.
  bool operator==(const Picture&) const = default;
};

// These four take anyone's text. What they give has no control character, and is valid UTF-8.
int width_of(std::string_view text);
// Exactly that wide: padded, or cut with an ellipsis.
std::string fitted(std::string_view text, int width);
Line fitted(const Line& line, int width);
// Broken at newlines, and between words where it is too wide.
Strings wrapped(std::string_view text, int width);

int width_of(const Line& line);
std::string repeated(std::string_view text, int times);
// 950, 12.4k, 3.1M
std::string abbreviated(int64_t count);
// "1 agent", "2 agents"
std::string counted(int64_t count, std::string_view noun);

}  // namespace orcr::top
