#include "tools/task/listing.h"

#include "common/git/project.h"
#include "common/protocol/task_views.h"

namespace orcr::task_tool {

std::vector<cli::Option> with_filter_options(std::vector<cli::Option> options) {
  options.insert(options.end(), {
                                    {"--status", "STATUS", "Only open, in_progress, blocked or closed",
                                     cli::kChoicesOf<TaskStatus>},
                                    {"-t,--type", "TYPE", "Only of this type", kTaskTypes},
                                    {"--parent", "ID", "Only its children"},
                                    {"--epic", "ID", "Only what is beneath it, at any depth"},
                                    {"--area", "AREA...", "Only in this area"},
                                    {"-l,--label", "LABEL...", "Only with this label"},
                                    {"--all", "", "Closed tasks too"},
                                    {"-n,--limit", "N", "At most this many; by default there is no limit"},
                                });
  return options;
}

Status print_matches(Tool& tool, TaskFilter filter, std::string_view if_empty) {
  if (filter.view == TaskView::unclosed && tool.has("--all")) filter.view = TaskView::all;
  filter.status = ORCR_TRY(tool.choice<TaskStatus>("--status"));
  filter.type = tool.value("--type");
  filter.parent = tool.value("--parent");
  filter.epic = tool.value("--epic");
  filter.areas = tool.values("--area");
  filter.labels = tool.values("--label");
  filter.limit = ORCR_TRY(tool.number("--limit", 1));
  const Project project = ORCR_TRY(git::current_project());
  if (tool.json()) return tool.show(TaskList{project, filter}, [](const ManyTasks& /*listed*/) {});

  const std::string lines = ORCR_TRY(tool.call(TaskListLines{project, filter})).lines;
  if (!tool.at_terminal()) {
    tool.write(lines);
    return {};
  }
  cli::Table table{{"ID", "PRI", "STATUS", "TYPE", "TITLE"}, if_empty};
  if (filter.view == TaskView::blocked) table.header.emplace_back("CAUSE");
  for (const std::string_view line : lines_of(lines)) {
    const auto cells = split(line, '\t');
    table.rows.emplace_back(cells.begin(), cells.end());
  }
  tool.print(table);
  return {};
}

}  // namespace orcr::task_tool
