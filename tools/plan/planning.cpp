#include "tools/plan/planning.h"

#include "common/git/project.h"
#include "common/protocol/task_views.h"
#include "tools/plan/decompose.h"
#include "tools/plan/goal.h"
#include "tools/plan/sources.h"

namespace orcr::plan_tool {
namespace {

struct DryRun {
  std::vector<PlannedTask> tasks;
  Strings warnings;
  std::vector<Wave> waves;
  ORCR_FIELDS(DryRun, tasks, warnings, waves);
};

Result<std::optional<Task>> chosen_epic(cli::Tool& tool, const Project& project) {
  if (!tool.has("--epic")) return std::optional<Task>();
  const Task epic = ORCR_TRY(tool.call(TaskShow{project, tool.values("--epic")})).tasks.at(0);
  if (epic.type != "epic")
    return invalid_request("not_an_epic", epic.id + " is a " + epic.type + "; first run: orcr task update " +
                                              epic.id + " --type epic");
  return std::optional(epic);
}

Result<std::set<std::string>> ids_in(cli::Tool& tool, const Project& project) {
  const TaskLines listed = ORCR_TRY(tool.call(TaskListLines{project, {.view = TaskView::all}}));
  std::set<std::string> ids;
  for (const std::string_view line : lines_of(listed.lines)) ids.emplace(cli::Tool::first_field(line));
  return ids;
}

Result<std::optional<std::string>> goal_of(cli::Tool& tool, const std::optional<Task>& epic) {
  if (tool.values("--goal").size() + tool.values("--from").size() + tool.values("--epic").size() > 1) {
    return invalid_request("conflicting_flags", "give one of --goal, --from and --epic");
  }
  if (epic) return std::optional(join({epic->title, epic->description, epic->acceptance}, "\n\n"));
  if (const auto file = tool.value("--from")) return std::optional(ORCR_TRY(os::read_file(*file, 500'000)));
  return tool.text("--goal", 500'000);
}

}  // namespace

std::vector<cli::Option> planning_options() {
  return {{"DIR?", "", "The repository; the default is this one"},
          {"--sync", "", "First fetch the open issues, with gh"},
          {"--label", "LABEL", "Of the issues, only those with this label"},
          {"--all-issues", "", "Issues that no one has triaged too"},
          {"--goal", "TEXT", "In place of the sources, have an agent split this into tasks"},
          {"--from", "FILE", "The same for a plan in prose"},
          {"--epic", "ID", "The same for an epic, whose children they become"},
          {"-a,--agent", "PROVIDER", "The provider that plans and works"},
          {"--model", "MODEL", "Its model"},
          {"--trust", "", "Accept the provider's folder-trust question"},
          {"--dry-run", "", "Show what would run side by side, and what waits for what"}};
}

Result<Planning> make_plan(cli::Tool& tool) {
  const Path folder = tool.value("DIR").value_or(".");
  if (!os::exists(folder))
    return not_found("there is no folder " + folder.string() +
                     "; name a repository, or see: orcr plan --help");
  Planning planning{ORCR_TRY(git::project_at(folder))};
  const Path root = git::find_checkout(folder).value().top;
  const Areas areas = ORCR_TRY(Areas::of(root));
  const std::optional<Task> epic = ORCR_TRY(chosen_epic(tool, planning.project));
  const std::optional<std::string> goal = ORCR_TRY(goal_of(tool, epic));
  if (tool.has("--sync")) {
    const auto line = tool.busy("fetching the open issues");
    ORCR_CHECK(sync_issues(root));
  }
  Gathered gathered = ORCR_TRY(goal ? split_goal(tool, root, areas, *goal)
                                    : gather(root, {tool.value("--label"), tool.has("--all-issues")}));

  const std::set<std::string> stored_ids = ORCR_TRY(ids_in(tool, planning.project));
  planning.plan = decompose(std::move(gathered), areas, stored_ids);
  TaskShow known{planning.project};
  for (PlannedTask& task : planning.plan.tasks) {
    if (epic) task.parent = epic->id;
    if (stored_ids.contains(task.id)) known.ids.push_back(task.id);
  }
  for (const Task& task : ORCR_TRY(tool.call(known)).tasks) planning.stored[task.id] = task;
  if (!tool.json()) {
    for (const std::string& warning : planning.plan.warnings) cli::Tool::warn(warning);
  }
  return planning;
}

void show_waves(cli::Tool& tool, const Planning& planning) {
  DryRun dry_run{planning.plan.tasks, planning.plan.warnings};
  std::map<std::string, const PlannedTask*> unplaced;
  for (PlannedTask& task : dry_run.tasks) {
    const auto stored = planning.stored.find(task.id);
    if (stored != planning.stored.end() && stored->second.status == TaskStatus::closed)
      task.status = TaskStatus::closed;
    if (task.status != TaskStatus::closed) unplaced[task.id] = &task;
  }
  dry_run.waves = waves_of(dry_run.tasks, kWorkers);

  tool.result(dry_run, [&](const DryRun&) {
    cli::Table table{{"ID", "WAVE", "AREAS", "TITLE", "WAITS FOR"}, "nothing to do"};
    const auto add = [&](const PlannedTask& task, std::string wave) {
      const std::string areas =
          task.areas.size() > 4 ? fmt::format("{} areas", task.areas.size()) : join(task.areas, ",");
      table.rows.push_back({task.id, std::move(wave), areas, task.title,
                            task.blocked_reason.value_or(join(task.depends_on, ","))});
    };
    for (int number = 0; const Wave& wave : dry_run.waves) {
      ++number;
      for (const std::string& id : wave.tasks) add(*unplaced.extract(id).mapped(), std::to_string(number));
    }
    for (const auto& [id, task] : unplaced) add(*task, "-");
    tool.print(table);
  });
}

}  // namespace orcr::plan_tool
