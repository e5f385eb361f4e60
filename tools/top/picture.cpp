#include "tools/top/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cwchar>

namespace orcr::top {
namespace {

struct Glyph {
  std::string bytes;
  int width;
};

// Joiners, direction marks and emoji selectors: terminals disagree on what they do to their neighbours.
bool reshapes_text(wchar_t code) {
  return (code >= 0x200B && code <= 0x200F) || (code >= 0x202A && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFE0F;
}

// Most text is, and then each byte is a cell.
bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

std::vector<Glyph> glyphs_of(std::string_view raw) {
  const std::string text = escape_controls(raw);
  std::vector<Glyph> glyphs;
  glyphs.reserve(text.size());
  for (size_t at = 0; at < text.size();) {
    wchar_t code = 0;
    std::mbstate_t state{};
    const size_t read = std::mbrtowc(&code, &text[at], text.size() - at, &state);
    const bool valid = read >= 1 && read <= 4;
    const int width = valid ? wcwidth(code) : -1;
    if (width < 0) {
      glyphs.push_back({"\uFFFD", 1});
    } else if (!reshapes_text(code) && (width > 0 || !glyphs.empty())) {
      glyphs.push_back({text.substr(at, read), width});
    }
    at += valid ? read : 1;
  }
  return glyphs;
}

void wrap_line(std::string_view line, int width, Strings& rows) {
  std::string row;
  int used = 0;
  for (const Glyph& glyph : glyphs_of(replace_all(std::string(line), "\t", "    "))) {
    if (used + glyph.width > width && used > 0) {
      const size_t space = glyph.bytes == " " ? std::string::npos : row.rfind(' ');
      const size_t cut = space == std::string::npos ? row.size() : space + 1;
      rows.push_back(row.substr(0, cut));
      row.erase(0, cut);
      used = width_of(row);
      if (glyph.bytes == " ") continue;
    }
    row += glyph.bytes;
    used += glyph.width;
  }
  rows.push_back(std::move(row));
}

}  // namespace

int width_of(std::string_view text) {
  if (is_plain_ascii(text)) return static_cast<int>(text.size());
  int width = 0;
  for (const Glyph& glyph : glyphs_of(text)) width += glyph.width;
  return width;
}

int width_of(const Line& line) {
  int width = 0;
  for (const Span& span : line) width += width_of(span.text);
  return width;
}

std::string fitted(std::string_view text, int width) {
  if (width <= 0) return "";
  if (std::ssize(text) <= width && is_plain_ascii(text))
    return std::string(text).append(width - text.size(), ' ');
  const std::vector<Glyph> glyphs = glyphs_of(text);
  int whole = 0;
  for (const Glyph& glyph : glyphs) whole += glyph.width;
  std::string shown;
  int room = whole > width ? width - 1 : width;
  for (const Glyph& glyph : glyphs) {
    if (glyph.width > room) break;
    shown += glyph.bytes;
    room -= glyph.width;
  }
  return shown.append(whole > width ? "…" : "").append(room, ' ');
}

Line fitted(const Line& line, int width) {
  Line shown;
  for (const Span& span : line) {
    const int taken = std::min(width, width_of(span.text));
    if (taken > 0) shown.push_back({fitted(span.text, taken), span.tone, span.inverse});
    width -= taken;
  }
  if (width > 0) shown.push_back({std::string(width, ' ')});
  return shown;
}

Strings wrapped(std::string_view text, int width) {
  Strings rows;
  for (const std::string_view line : lines_of(text)) wrap_line(line, width, rows);
  return rows;
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string abbreviated(int64_t count) {
  if (count < 1000) return std::to_string(count);
  auto scaled = static_cast<double>(count) / 1000;
  std::string_view units = "kMGT";
  for (; scaled >= 999.5 && units.size() > 1; units.remove_prefix(1)) scaled /= 1000;
  return fmt::format("{:.{}f}{}", scaled, scaled < 99.95 ? 1 : 0, units.front());
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace orcr::top
