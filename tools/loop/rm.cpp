#include "tools/loop/verbs.h"

namespace orcr::loop_tool {
namespace {

Status rm(cli::Tool& tool) {
  LoopRm request{.kill_active = tool.has("--kill-active")};
  request.names = ORCR_TRY(tool.targets("NAME"));
  if (request.kill_active && !request.names.empty() &&
      !tool.confirm("Remove these loops, and stop their runs?", request.names))
    return {};
  return tool.show(request, [&](const LoopsRemoved& result) {
    for (const LoopReason& loop : result.removed) tool.line("removed {} ({})", loop.name, loop.reason);
    print_skipped(tool, result.skipped);
  });
}

}  // namespace

cli::Verb rm_verb() {
  return {"rm", "End loops", {kNames, {"--kill-active", "", "Stop their runs too"}, cli::kYes}, rm};
}

}  // namespace orcr::loop_tool
