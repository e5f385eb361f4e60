// orcr-swarm: works off a project's tasks with several agents.
#include "tools/swarm/verbs.h"

int main(int argc, char** argv) {
  using namespace orcr::swarm_tool;
  Verb directive{.name = "directive", .summary = "Steer the swarm", .verbs = directive_verbs()};
  directive.verbs.push_back(status_verb());
  Verb tool{
      .name = "orcr-swarm", .summary = "Work the backlog with several agents", .verbs = directive.verbs};
  tool.verbs.insert(tool.verbs.begin(), start_verb());
  tool.verbs.insert(tool.verbs.end(), {stop_verb(), attach_verb(), logs_verb(), cleanup_verb(), directive});
  return orcr::cli::run_tool(tool, argc, argv);
}
