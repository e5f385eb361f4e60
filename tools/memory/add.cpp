#include "tools/memory/verbs.h"

namespace orcr::memory_tool {
namespace {

Status add(Tool& tool) {
  MemoryAdd request{
      .tags = tool.values("--tag"), .pin = tool.has("--pin"), .task = os::variable("ORCR_TASK")};
  request.text = ORCR_TRY(tool.text("TEXT", kMaxMemoryBytes)).value_or("");
  request.type = ORCR_TRY(tool.choice<MemoryType>("--type")).value_or(MemoryType::lesson);
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const OneMemory& added) { tool.line("{}", added.memory.id); });
}

}  // namespace

Verb add_verb() {
  return {"add",
          "Store a memory, and print its id",
          {{"TEXT", "", "What to remember; - reads stdin"},
           {"--pin", "", "It never fades and is never merged away"},
           {"-t,--type", "TYPE", "lesson, decision, gotcha or pattern", cli::kChoicesOf<MemoryType>},
           {"--tag", "TAG...", "A further word to recall it by"}},
          add};
}

}  // namespace orcr::memory_tool
