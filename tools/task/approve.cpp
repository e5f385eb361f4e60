// `approve`, and its opposite, `reject`.
#include "common/protocol/swarm.h"
#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

struct Decision {
  Task task;  // The first.
  std::vector<Task> tasks;
  ORCR_FIELDS(Decision, task, tasks);
};

Status decide(Tool& tool, std::optional<std::string> rejection) {
  WorkDecide request{.rejection = std::move(rejection), .caller_role = os::variable("ORCR_ROLE")};
  request.ids = ORCR_TRY(tool.targets("ID"));
  request.project = ORCR_TRY(git::current_project());
  const std::vector<Task> tasks = ORCR_TRY(tool.call(request)).tasks;
  if (tasks.empty()) return {};
  tool.result(Decision{tasks.front(), tasks}, [&](const Decision& /*decision*/) {
    for (const Task& task : tasks) tool.line("{}\t{}", task.id, request.rejection ? "rejected" : "approved");
  });
  return {};
}

Status approve(Tool& tool) { return decide(tool, {}); }

Status reject(Tool& tool) { return decide(tool, ORCR_TRY(tool.text("TEXT", 100'000)).value_or("")); }

}  // namespace

Verb approve_verb() { return {"approve", "Let held changes land", {kIds}, approve}; }

Verb reject_verb() {
  return {"reject",
          "Send a held change back to a worker",
          {{"ID", "", "The task"}, {"TEXT", "", "What to change; - reads stdin"}},
          reject};
}

}  // namespace orcr::task_tool
