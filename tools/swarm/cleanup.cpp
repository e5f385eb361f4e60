#include "common/git/project.h"
#include "common/protocol/swarm.h"
#include "tools/swarm/verbs.h"

namespace orcr::swarm_tool {
namespace {

Status cleanup(Tool& tool) {
  Project project = ORCR_TRY(git::current_project());
  const bool dry_run = tool.has("--dry-run");
  return tool.show(SwarmCleanup{std::move(project), dry_run, os::current_environment()},
                   [&](const Removals& result) {
                     cli::Table table{{dry_run ? "WOULD REMOVE" : "REMOVED", "KIND", "WORK SAVED AS"},
                                      "nothing to clean up"};
                     for (const Removal& removal : result.removed)
                       table.rows.push_back({removal.name, removal.kind, removal.saved.value_or("-")});
                     tool.print(table);
                   });
}

}  // namespace

Verb cleanup_verb() {
  return {"cleanup",
          "Remove stale worktrees and branches, after saving their work",
          {{"--dry-run", "", "Only list them"}},
          cleanup};
}

}  // namespace orcr::swarm_tool
