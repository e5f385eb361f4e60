// What people keep in files: plans, handoffs, issues and exports.
#include "services/tasks/record.h"
#include "tests/fuzz/target.h"
#include "tools/plan/decompose.h"
#include "tools/plan/sources.h"

namespace orcr::fuzz {
namespace {

void plan_from(std::string_view input, Status (*read)(const plan_tool::SourceFile&, plan_tool::Gathered&)) {
  plan_tool::Gathered found;
  if (contains(input, {"\0", 1}) || !read({"source", std::string(input)}, found)) return;
  plan_tool::Areas areas;
  areas.add("core", "crates/core");
  const plan_tool::Plan plan = plan_tool::decompose(std::move(found), areas, {});
  std::set<std::string> ids;
  for (const plan_tool::PlannedTask& task : plan.tasks)
    expect(ids.insert(task.id).second && !task.title.empty());
  plan_tool::waves_of(plan.tasks, 5);
}

const Target kMarkdown("plan_markdown", [](std::string_view input) {
  plan_from(input, plan_tool::read_plan);
  plan_from(input, plan_tool::read_markdown_handoff);
});

const Target kYaml("plan_yaml",
                   [](std::string_view input) { plan_from(input, plan_tool::read_structured_handoff); });

const Target kIssues("plan_issues", [](std::string_view input) {
  plan_from(input, [](const auto& file, auto& found) { return plan_tool::read_issues(file, {}, found); });
});

// What is imported can be exported, and imported again without loss.
const Target kImport("import", [](std::string_view input) {
  const auto record = tasks::parse_record(input).value_or(std::nullopt);
  if (!record || record->origin == tasks::Record::Origin::tombstone) return;
  const std::string exported = wire::to_json(record->task);
  const auto again = tasks::parse_record(exported).value_or(std::nullopt);
  expect(again && again->task.id == record->task.id && again->task.updated_at == record->task.updated_at);
});

}  // namespace
}  // namespace orcr::fuzz
