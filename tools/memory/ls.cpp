#include "tools/memory/verbs.h"

namespace orcr::memory_tool {
namespace {

Status list(Tool& tool) {
  MemoryList request;
  request.type = ORCR_TRY(tool.choice<MemoryType>("--type"));
  request.limit = ORCR_TRY(tool.number("--limit", 1));
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const Memories& listed) { tool.print(table_of(listed)); });
}

}  // namespace

cli::Table table_of(const Memories& found) {
  cli::Table table{{"ID", "TYPE", "CONFIDENCE", "TAGS", "TEXT"}, "no memories"};
  for (const Memory& memory : found.memories) {
    table.rows.push_back({memory.id, std::string(name_of(memory.type)),
                          memory.pinned ? "pinned" : fmt::format("{:.2f}", memory.confidence),
                          join(memory.tags, ","), memory.text});
  }
  return table;
}

Verb ls_verb() {
  return {"ls,list",
          "List memories, the latest learned first",
          {{"-t,--type", "TYPE", "Only lesson, decision, gotcha or pattern", cli::kChoicesOf<MemoryType>},
           {"-n,--limit", "N", "At most this many"}},
          list};
}

}  // namespace orcr::memory_tool
