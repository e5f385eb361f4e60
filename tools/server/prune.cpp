#include "common/protocol/retirement.h"
#include "tools/server/verbs.h"

namespace orcr::server_tool {
namespace {

Status prune(cli::Tool& tool) {
  if (tool.will_confirm()) {
    const Strings folders = ORCR_TRY(tool.call(AgentPrune{.preview = true})).folders;
    if (!folders.empty() && !tool.confirm("Delete these folders, and all that is in them?", folders))
      return {};
  }
  return tool.show(AgentPrune{}, [&](const PrunedFolders& pruned) {
    for (const std::string& folder : pruned.folders) tool.line("deleted {}", folder);
    if (pruned.folders.empty()) tool.hint("nothing to prune");
  });
}

}  // namespace

cli::Verb prune_verb() {
  return {"prune", "Delete the data directories of long-ended agents", {cli::kYes}, prune};
}

}  // namespace orcr::server_tool
