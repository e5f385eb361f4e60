#include "tools/loop/verbs.h"

namespace orcr::loop_tool {
namespace {

Status ls(cli::Tool& tool) {
  LoopLs request{.names = tool.values("NAME"), .all = tool.has("--all")};
  request.status = ORCR_TRY(tool.choice<LoopStatus>("--status"));
  return tool.show(request, [&](const LoopList& list) {
    cli::Table table{{"NAME", "STATUS", "CADENCE", "NEXT"}, "no loops"};
    for (const LoopInfo& loop : list.loops)
      table.rows.push_back(
          {loop.name, std::string(name_of(loop.status)), loop.cadence, loop.next_fire_text.value_or("-")});
    tool.print(table);
  });
}

}  // namespace

cli::Verb ls_verb() {
  return {"ls,list",
          "List loops",
          {{"NAME...", "", "Only these"},
           {"--status", "STATUS", "Only active, paused or ended ones", cli::kChoicesOf<LoopStatus>},
           {"--all", "", "Those that have ended too"}},
          ls};
}

}  // namespace orcr::loop_tool
