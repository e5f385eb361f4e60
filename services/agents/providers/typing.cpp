#include "services/agents/providers/typing.h"

#include <algorithm>
#include <array>

namespace orcr::agents {

std::string without_controls(std::string_view text) {
  std::string plain = replace_all(replace_all(std::string(text), "\r\n", "\n"), "\r", "\n");
  std::erase_if(plain, [](char byte) {
    return std::iscntrl(static_cast<unsigned char>(byte)) != 0 && byte != '\n' && byte != '\t';
  });
  // U+0080 to U+009F stand for ESC and a letter. What is left is looked at, as two halves may have met.
  std::string kept;
  for (const char byte : plain) {
    if (kept.ends_with('\xC2') && (byte & 0xE0) == 0x80) {
      kept.pop_back();
    } else {
      kept += byte;
    }
  }
  return kept;
}

std::string bracketed(std::string_view text) { return "\x1b[200~" + std::string(text) + "\x1b[201~"; }

std::string over_draft(std::string_view text) {
  constexpr size_t kDraftLines = 40;
  return std::string(kDraftLines, '\x15') + std::string(kDraftLines, '\x0b') +
         bracketed(without_controls(text) + " ");
}

std::string disarmed(std::string_view prompt) {
  constexpr std::array<std::string_view, 7> kExits = {"exit", "quit", ":q", ":q!", ":wq", ":wq!", "?"};
  // A TUI drops invisible characters before it looks, so the first ASCII one is what counts.
  const auto* first = std::ranges::find_if(prompt, [](char byte) { return byte > ' '; });
  const bool is_command = (first != prompt.end() && (*first == '/' || *first == '!')) ||
                          std::ranges::find(kExits, lowercase(trim(prompt))) != kExits.end();
  return (is_command ? "Message: " : "") + std::string(prompt);
}

}  // namespace orcr::agents
