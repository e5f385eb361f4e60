#include "tools/memory/verbs.h"

namespace orcr::memory_tool {
namespace {

Status forget(Tool& tool) {
  MemoryRemove request;
  request.ids = ORCR_TRY(tool.targets("ID"));
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const Memories& removed) {
    for (const Memory& memory : removed.memories) tool.line("{}\tremoved\t{}", memory.id, memory.text);
  });
}

}  // namespace

Verb rm_verb() {
  return {"rm", "Forget memories", {{"ID...", "", "Memories; - reads them from stdin"}}, forget};
}

}  // namespace orcr::memory_tool
