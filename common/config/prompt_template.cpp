#include "common/config/prompt_template.h"

#include <fmt/format.h>

#include "common/os/process.h"

namespace orcr {
namespace {

constexpr size_t kMaxTemplateBytes = 100'000;

std::optional<std::string> fill_paragraph(std::string_view text, const Blanks& blanks) {
  std::string filled;
  for (size_t open = 0; (open = text.find("{{")) != std::string_view::npos;) {
    const size_t close = text.find("}}", open);
    if (close == std::string_view::npos) break;
    const std::string_view name = trim(text.substr(open + 2, close - open - 2));
    const auto blank = blanks.find(name.substr(name.starts_with('?') ? 1 : 0));
    if (blank != blanks.end() && trim(blank->second).empty()) return std::nullopt;
    filled += text.substr(0, blank == blanks.end() ? close + 2 : open);
    if (blank != blanks.end() && !name.starts_with('?')) filled += trim(blank->second);
    text.remove_prefix(close + 2);
  }
  return filled.append(text);
}

}  // namespace

std::string fill_in(std::string_view text, const Blanks& blanks) {
  Strings paragraphs(1);
  for (const std::string_view line : lines_of(without_bom(text))) {
    if (trim(line).empty()) {
      paragraphs.emplace_back();
    } else {
      paragraphs.back().append(line) += '\n';
    }
  }
  Strings kept;
  for (const std::string& paragraph : paragraphs) {
    const std::string filled = fill_paragraph(paragraph, blanks).value_or("");
    if (!trim(filled).empty()) kept.emplace_back(trim(filled));
  }
  return join(kept, "\n\n");
}

Result<std::string> prompt_from(const Path& root, std::string_view name, const Blanks& blanks) {
  const std::string file = fmt::format("prompts/{}.md", name);
  const Path own = root / ".orcr" / file;
  const std::string text =
      ORCR_TRY(os::read_file(os::exists(own) ? own : os::data_path(file), kMaxTemplateBytes));
  return fill_in(text, blanks);
}

}  // namespace orcr
