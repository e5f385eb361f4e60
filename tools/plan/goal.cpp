#include "tools/plan/goal.h"

#include "common/config/project_config.h"
#include "common/config/prompt_template.h"
#include "common/protocol/acceptance.h"
#include "tools/plan/decompose.h"

namespace orcr::plan_tool {
namespace {

struct Verdict {
  std::vector<PlannedTask> tasks;
  Strings faults;
  Strings findings;
};

// The array, without any words or fence around it.
Result<std::vector<PlannedTask>> tasks_in(std::string_view reply) {
  if (const size_t fence = reply.find("```json"); fence != std::string_view::npos)
    reply = reply.substr(fence, reply.rfind("```") - fence);
  const size_t start = std::min(reply.find('['), reply.size());
  return wire::from_json<std::vector<PlannedTask>>(reply.substr(start, reply.rfind(']') + 1 - start));
}

Verdict judge(const std::string& reply, const Areas& areas) {
  auto tasks = tasks_in(reply);
  if (!tasks || tasks->empty())
    return {.faults = {"it is not a JSON array of tasks" + (tasks ? "" : ": " + tasks.error().message)}};
  Verdict verdict{std::move(*tasks)};
  std::set<std::string> ids;
  for (PlannedTask& task : verdict.tasks) {
    task.status = TaskStatus::open;
    if (task.id.empty() || !ids.insert(task.id).second || trim(task.title).empty())
      verdict.faults.emplace_back("every task needs a title, and an id of its own");
    if (parse_acceptance(task.acceptance).commands.empty())
      verdict.faults.push_back(task.id + ": its acceptance has no Cmd:");
    for (const std::string& area : task.areas) {
      if (!areas.all().empty() && areas.find(area) == nullptr)
        verdict.faults.push_back(task.id + ": there is no area " + area);
    }
    for (const Finding& finding : lint({.id = task.id,
                                        .title = task.title,
                                        .acceptance = task.acceptance,
                                        .estimate = task.estimate})) {
      verdict.findings.push_back(task.id + ": " + finding.message);
    }
  }
  if (waves_of(verdict.tasks, 1).size() < verdict.tasks.size())
    verdict.faults.emplace_back("depends_on has a cycle, or names a task that is not there");
  return verdict;
}

Result<std::string> planner_prompt(const Path& root, const Areas& areas, const std::string& goal) {
  const std::string names =
      areas.all().empty() ? "none" : join({areas.all().begin(), areas.all().end()}, ", ");
  return prompt_from(root, "planner", {{"areas", names}, {"work", goal}});
}

}  // namespace

Result<Gathered> split_goal(cli::Tool& tool, const Path& root, const Areas& areas, const std::string& goal) {
  const RoleConfig worker = ORCR_TRY(read_project_config(root)).config.worker;
  const std::string prompt = ORCR_TRY(planner_prompt(root, areas, goal));
  AgentAsk request{{.path = "plan/planner_{rand}",
                    .agent = tool.has("--agent") ? tool.value("--agent") : worker.agent,
                    .prompt = prompt,
                    .model = tool.value("--model"),
                    .cwd = root,
                    .timeout = minutes(30),
                    .permissions = Permissions::read_only,
                    .trust = tool.has("--trust"),
                    .env = os::current_environment(),
                    .extra_env = {{"ORCR_ROLE", "planner"}}}};
  tool.progress("an agent is planning; to watch: orcr top");
  const std::string first = ORCR_TRY(tool.call(request)).response.text;
  Verdict verdict = judge(first, areas);
  if (!verdict.faults.empty() || !verdict.findings.empty()) {
    request.prompt = fmt::format(
        "{}\n\nA first attempt was:\n\n{}\n\nMend these points, and reply with the whole array:\n{}\n{}",
        prompt, first, join(verdict.faults, "\n"), join(verdict.findings, "\n"));
    Verdict second = judge(ORCR_TRY(tool.call(request)).response.text, areas);
    if (second.faults.empty() || !verdict.faults.empty()) verdict = std::move(second);
  }
  if (!verdict.faults.empty()) {
    return server_error("bad_plan", "the agent's plan is unusable: " + join(verdict.faults, "; ") +
                                        "; nothing was stored. Try a narrower goal, or another agent");
  }

  Gathered gathered{.warnings = verdict.findings};
  for (const PlannedTask& task : verdict.tasks) {
    gathered.items.push_back({.source = Source::goal,
                              .source_id = task.id,
                              .title = task.title,
                              .description = task.description,
                              .acceptance = task.acceptance,
                              .areas = task.areas,
                              .estimate = task.estimate,
                              .after = task.depends_on});
  }
  return gathered;
}

}  // namespace orcr::plan_tool
