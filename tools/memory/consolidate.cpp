#include "tools/memory/verbs.h"

namespace orcr::memory_tool {
namespace {

Status consolidate(Tool& tool) {
  MemoryConsolidate request{.dry_run = tool.has("--dry-run")};
  request.project = ORCR_TRY(git::current_project());
  return tool.show(request, [&](const Consolidation& done) {
    const std::string would = request.dry_run ? "would be " : "";
    cli::Table table{{"ID", "OUTCOME", "TEXT"}, "nothing to consolidate"};
    for (const MemoryMerge& merge : done.merged)
      table.rows.push_back({merge.id, would + "merged into " + merge.into, merge.text});
    for (const Memory& memory : done.dropped)
      table.rows.push_back({memory.id, would + "dropped", memory.text});
    tool.print(table);
  });
}

}  // namespace

Verb consolidate_verb() {
  return {"consolidate",
          "Merge near-duplicates and drop what has faded",
          {{"--dry-run", "", "Only say what would be done"}},
          consolidate};
}

}  // namespace orcr::memory_tool
