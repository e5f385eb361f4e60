#include "common/git/project.h"
#include "common/protocol/task_views.h"
#include "tools/task/drawing.h"
#include "tools/task/verbs.h"

namespace orcr::task_tool {
namespace {

Status graph(Tool& tool) {
  const GraphFormat format = ORCR_TRY(tool.choice<GraphFormat>("--format")).value_or(GraphFormat::tree);
  const Project project = ORCR_TRY(git::current_project());
  const auto print = [&](const ManyTasks& found) { tool.write(draw(found.tasks, format)); };
  if (const auto id = tool.value("ID")) return tool.show(TaskGraph{project, *id}, print);
  return tool.show(TaskList{project, {.view = tool.has("--all") ? TaskView::all : TaskView::unclosed}},
                   print);
}

}  // namespace

Verb graph_verb() {
  return {"graph",
          "Draw tasks with their children and dependencies",
          {{"ID?", "", "Only this task, what is beneath it and what those wait for"},
           {"--format", "FORMAT", "tree, dot or mermaid", cli::kChoicesOf<GraphFormat>},
           {"--all", "", "Closed tasks too"}},
          graph};
}

}  // namespace orcr::task_tool
