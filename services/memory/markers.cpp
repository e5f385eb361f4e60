#include "services/memory/markers.h"

namespace orcr::memory {
namespace {

constexpr std::string_view kMarker = "[MEMORY]";
constexpr size_t kMostInOneReply = 50;

// Takes "type=... tags=...:" off the front, if it is there.
std::string_view take_attributes(std::string_view text, MemoryAdd& memory) {
  const size_t colon = text.find(':');
  const bool has_some = text.starts_with("type=") || text.starts_with("tags=") || colon == 0;
  if (!has_some || colon == std::string_view::npos) return text;
  const std::string attributes = replace_all(std::string(text.substr(0, colon)), ", ", ",");
  for (const std::string_view word : split(attributes, ' ')) {
    const std::string_view value = word.substr(word.find('=') + 1);
    if (word.starts_with("type="))
      memory.type = enum_named<MemoryType>(lowercase(value)).value_or(MemoryType::lesson);
    if (!word.starts_with("tags=")) continue;
    for (const std::string_view tag : split(value, ',')) {
      if (!tag.empty()) memory.tags.emplace_back(tag);
    }
  }
  return trim(text.substr(colon + 1));
}

}  // namespace

std::vector<MemoryAdd> marked_memories(std::string_view reply) {
  std::vector<MemoryAdd> memories;
  for (std::string_view line : lines_of(reply)) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t-*")));  // It may be in a list.
    if (!line.starts_with(kMarker) || memories.size() == kMostInOneReply) continue;
    MemoryAdd memory;
    memory.text = take_attributes(head_of(trim(line.substr(kMarker.size())), kMaxMemoryBytes), memory);
    if (!memory.text.empty()) memories.push_back(std::move(memory));
  }
  return memories;
}

}  // namespace orcr::memory
