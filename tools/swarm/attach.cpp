#include "common/git/project.h"
#include "tools/swarm/run.h"
#include "tools/swarm/verbs.h"

namespace orcr::swarm_tool {
namespace {

constexpr int kLinesOnAttaching = 20;

Status attach(Tool& tool) {
  ORCR_CHECK(git::current_project());
  return show_dashboard(tool) ? Status() : show_log(tool, {}, kLinesOnAttaching, true);
}

}  // namespace

Verb attach_verb() { return {"attach", "Watch and steer the swarm on the dashboard", {}, attach}; }

}  // namespace orcr::swarm_tool
