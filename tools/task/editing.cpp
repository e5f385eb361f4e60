#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

constexpr int64_t kMostMinutes = 1'000'000;

Result<std::optional<int>> priority_option(const Tool& tool) {
  const auto text = tool.value("--priority");
  if (!text) return std::optional<int>();
  const std::string word = lowercase(*text);
  const std::string digit = word.substr(word.starts_with('p') ? 1 : 0);
  if (digit.size() == 1 && digit >= "0" && digit <= "4") return std::optional(digit[0] - '0');
  return invalid_request("invalid_priority",
                         fmt::format("--priority {} is not one of 0 (first) to 4, or P0 to P4", *text));
}

Result<std::optional<int>> estimate_option(const Tool& tool) {
  const auto text = tool.value("--estimate");
  if (!text) return std::optional<int>();
  const auto duration = parse_duration(*text);
  const bool is_whole = duration && duration->ms % minutes(1).ms == 0;
  const int64_t count = is_whole ? duration->ms / minutes(1).ms : parse_integer(*text).value_or(-1);
  if (count >= 0 && count <= kMostMinutes) return std::optional(static_cast<int>(count));
  return invalid_request("invalid_estimate",
                         fmt::format("--estimate {} is not whole minutes, such as 7 or 7m", *text));
}

}  // namespace

std::vector<cli::Option> with_field_options(std::vector<cli::Option> options) {
  options.insert(
      options.end(),
      {
          {"-t,--type", "TYPE", "task, bug, feature, chore, research or epic", kTaskTypes},
          {"-p,--priority", "N", "0 (first) to 4, or P0 to P4"},
          {"-d,--description", "TEXT", "What to do; - reads stdin"},
          {"--acceptance", "TEXT", "When it is done, with Test:, Cmd:, Assert: and Read:; - reads stdin"},
          {"--estimate", "MINUTES", "How long it should take an agent"},
          {"--parent", "ID", "The epic or task that it is part of"},
          {"--area", "AREA...", "Add a crate, package or folder that it works in"},
          {"--tier", "TIER", "fast, balanced or deep: which model works it", cli::kChoicesOf<Tier>},
          {"-l,--label", "LABEL...", "Add a label"},
          {"--metadata", "KEY=VALUE...", "Such as branch=NAME or tdd=off; KEY= removes it"},
          {"--after", "ID...", "Wait for that task to close"},
      });
  return options;
}

Result<TaskEdit> read_field_options(const Tool& tool) {
  if (tool.value("--description") == "-" && tool.value("--acceptance") == "-") {
    return invalid_request("conflicting_flags", "only one of --description and --acceptance can read stdin");
  }
  TaskEdit edit{.type = tool.value("--type"),
                .parent = tool.value("--parent"),
                .areas = tool.values("--area"),
                .labels = tool.values("--label"),
                .after = tool.values("--after")};
  edit.description = ORCR_TRY(tool.text("--description", kMaxTaskTextBytes));
  edit.acceptance = ORCR_TRY(tool.text("--acceptance", kMaxTaskTextBytes));
  edit.priority = ORCR_TRY(priority_option(tool));
  edit.estimate = ORCR_TRY(estimate_option(tool));
  edit.tier = ORCR_TRY(tool.choice<Tier>("--tier"));
  for (const std::string& pair : tool.values("--metadata")) {
    const size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return invalid_request("invalid_metadata", fmt::format("--metadata {} is not KEY=VALUE", pair));
    }
    edit.metadata[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return edit;
}

std::optional<std::string> caller_task() { return os::variable("ORCR_TASK"); }

Status update_targets(Tool& tool, TaskEdit edit) {
  TaskUpdate request{.set = std::move(edit), .caller_task = caller_task()};
  request.ids = ORCR_TRY(tool.targets("ID"));
  request.project = ORCR_TRY(git::current_project());
  return tool.show(std::move(request), [&](const ManyTasks& changed) { print_statuses(tool, changed); });
}

std::string status_word(const Task& task) {
  return std::string(task.removed_at ? "removed" : name_of(task.status));
}

void print_statuses(Tool& tool, const ManyTasks& changed) {
  for (const Task& task : changed.tasks) tool.line("{}\t{}", task.id, status_word(task));
}

}  // namespace orcr::task_tool
