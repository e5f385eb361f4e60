#include "tools/memory/verbs.h"

namespace orcr::memory_tool {
namespace {

constexpr int kShownByDefault = 20;

Status search(Tool& tool) {
  MemorySearch request{.text = join(tool.values("TEXT"), " ")};
  if (trim(request.text).empty()) return invalid_request("cli_parse", "give some text to search for");
  request.limit = ORCR_TRY(tool.number("--limit", 1)).value_or(kShownByDefault);
  request.project = ORCR_TRY(git::current_project());
  return tool.show(request, [&](const Memories& found) {
    tool.print(table_of(found));
    if (std::ssize(found.memories) == request.limit) tool.hint("these are the best; --limit N shows more");
  });
}

}  // namespace

Verb search_verb() {
  return {"search",
          "Recall memories, the best first",
          {{"TEXT...", "", "Words or prose"}, {"-n,--limit", "N", "At most this many; 20 by default"}},
          search};
}

}  // namespace orcr::memory_tool
