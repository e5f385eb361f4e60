#include "common/git/project.h"
#include "tools/swarm/run.h"
#include "tools/swarm/verbs.h"

namespace orcr::swarm_tool {
namespace {

Status direct(Tool& tool, SwarmDirect request) {
  request.project = ORCR_TRY(git::current_project());
  request.branch = tool.value("--base-branch");
  request.caller_role = os::variable("ORCR_ROLE");
  RunViews views = ORCR_TRY(tool.call(request));
  for (RunView& run : views.swarms) {
    if (!request.force) break;
    ORCR_CHECK(tool.call(SwarmWait{run.run}));
    run.state = RunState::stopped;
  }
  tool.result(views, [&](const RunViews&) {
    if (views.swarms.empty()) tool.line("swarm not_running");
    for (const RunView& run : views.swarms) {
      tool.line("swarm {} on {}: {} workers{}", name_of(run.state), run.branch, run.workers,
                run.scope.epic ? ", epic " + *run.scope.epic : "");
    }
  });
  return {};
}

Status pause_swarm(Tool& tool) { return direct(tool, {.directive = Directive::pause}); }

Status resume_swarm(Tool& tool) { return direct(tool, {.directive = Directive::resume}); }

Status scale_swarm(Tool& tool) {
  const auto workers = ORCR_TRY(tool.number("N", 1));
  return direct(tool, {.directive = Directive::scale, .workers = workers});
}

Status focus_swarm(Tool& tool) {
  return direct(tool, {.directive = Directive::focus, .epic = tool.value("EPIC")});
}

Status stop_swarm(Tool& tool) {
  const bool force = tool.has("--force");
  if (force && !tool.confirm("Stop every running task now? Their work is saved.", {})) return {};
  return direct(tool, {.directive = Directive::stop, .force = force});
}

}  // namespace

std::vector<Verb> directive_verbs() {
  return {{"pause", "Start no new tasks", {kOnlyBranch}, pause_swarm},
          {"resume",
           "Go on after a pause, a red base, a login failure or a change of hooks",
           {kOnlyBranch},
           resume_swarm},
          {"scale", "Change the number of workers", {{"N", "", "How many"}, kOnlyBranch}, scale_swarm},
          {"focus",
           "Take new tasks only from one epic",
           {{"EPIC?", "", "Without it, from the whole project"}, kOnlyBranch},
           focus_swarm}};
}

Verb stop_verb() {
  return {"stop",
          "Stop once the running tasks have finished",
          {{"--force", "", "Save their work and stop now"}, cli::kYes, kOnlyBranch},
          stop_swarm};
}

}  // namespace orcr::swarm_tool
