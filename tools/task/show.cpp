#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

std::string time_text(std::optional<Timestamp> time) { return time ? to_rfc3339(*time) : ""; }

void print_fields(Tool& tool, const Task& task) {
  const auto field = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) tool.line("  {:<12} {}", std::string(name) + ":", value);
  };
  const std::string why = task.not_ready.value_or("");
  field("status", status_word(task));
  if (task.status != TaskStatus::closed)
    field("ready", why.empty() ? "yes" : "no: " + why.substr(0, why.find('\n')));
  field("reason", task.close_reason.value_or(""));
  field("commit", task.commit.value_or(""));
  field("type", task.type);
  field("priority", fmt::format("P{}", task.priority));
  field("estimate", task.estimate ? fmt::format("{}m", *task.estimate) : "");
  field("tier", std::string(name_of(task.tier)));
  field("parent", task.parent.value_or(""));
  field("depends on", join(task.depends_on, ", "));
  for (const TaskLink& link : task.links.value_or(std::vector<TaskLink>())) field(link.type, link.id);
  field("areas", join(task.areas, ", "));
  field("labels", join(task.labels, ", "));
  field("branch", task.branch.value_or(""));
  for (const auto& [key, value] : task.metadata) field("metadata", fmt::format("{}={}", key, value));
  field("attempts", std::to_string(task.attempts));
  field("tokens", std::to_string(task.tokens));
  field("created", time_text(task.created_at));
  field("updated", time_text(task.updated_at));
  field("closed", time_text(task.closed_at));
}

void print_task(Tool& tool, const Task& task) {
  const auto section = [&](const std::string& heading, std::string_view text) {
    tool.write("\n");
    tool.line("{}:", heading);
    for (const std::string_view line : lines_of(text)) tool.line("  {}", line);
  };
  tool.line("{}\t{}", task.id, task.title);
  print_fields(tool, task);
  if (!task.description.empty()) section("Description", task.description);
  if (!task.acceptance.empty()) section("Acceptance", task.acceptance);
  if (task.blocked_reason && contains(*task.blocked_reason, "\n")) section("Set aside", *task.blocked_reason);
  for (const std::string& note : task.notes) section("Note", note);
  for (const Evidence& evidence : task.evidence.value_or(std::vector<Evidence>())) {
    section(
        fmt::format("Attempt {}, {} {}", evidence.attempt, evidence.stage, evidence.ok ? "passed" : "failed"),
        evidence.text);
  }
}

Status show(Tool& tool) {
  TaskShow request;
  request.ids = ORCR_TRY(tool.targets("ID"));
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const ManyTasks& shown) {
    for (const Task& task : shown.tasks) {
      if (&task != shown.tasks.data()) tool.write("\n");
      print_task(tool, task);
    }
  });
}

}  // namespace

Verb show_verb() { return {"show", "Show tasks in full, and why they are not ready", {kIds}, show}; }

}  // namespace orcr::task_tool
