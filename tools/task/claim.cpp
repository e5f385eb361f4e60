#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Status claim(Tool& tool) {
  // The prefix keeps any user's name apart from the dispatcher's.
  TaskClaim request{.id = tool.value("ID"), .owner = "user:" + os::variable("USER").value_or("unknown")};
  request.project = ORCR_TRY(git::current_project());
  const Claim claimed = ORCR_TRY(tool.call(std::move(request)));
  tool.result(OneTask{claimed.task}, [&](const OneTask& one) { tool.line("{}", one.task.id); });
  return {};
}

}  // namespace

Verb claim_verb() {
  return {"claim",
          "Take a ready task for yourself, and print its id",
          {{"ID?", "", "By default, the next ready one"}},
          claim};
}

}  // namespace orcr::task_tool
