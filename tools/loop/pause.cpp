#include "tools/loop/verbs.h"

namespace orcr::loop_tool {
namespace {

template <class Request>
Status set_status(cli::Tool& tool) {
  Strings names = ORCR_TRY(tool.targets("NAME"));
  return tool.show(Request{std::move(names)}, [&](const LoopsUpdated& result) {
    for (const LoopState& loop : result.updated) tool.line("{} {}", loop.name, name_of(loop.status));
    print_skipped(tool, result.skipped);
  });
}

}  // namespace

cli::Verb pause_verb() { return {"pause", "Stop loops from firing", {kNames}, set_status<LoopPause>}; }
cli::Verb resume_verb() {
  return {"resume", "Let paused loops fire again", {kNames}, set_status<LoopResume>};
}

}  // namespace orcr::loop_tool
