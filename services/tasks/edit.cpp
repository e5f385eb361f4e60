#include "services/tasks/edit.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/protocol/acceptance.h"

namespace orcr::tasks {
namespace {

constexpr size_t kMaxEvidenceBytes = size_t{16} << 10;
constexpr size_t kMaxEvidenceKept = 50;

void edit_list(Strings& list, const Strings& added, const Strings& removed) {
  const std::set<std::string_view> unwanted(removed.begin(), removed.end());
  std::erase_if(list, [&](const std::string& word) { return unwanted.contains(word); });
  list.insert(list.end(), added.begin(), added.end());
  drop_repeats(list);
}

void edit_status(Task& task, const TaskEdit& edit, Timestamp now) {
  const TaskStatus status = edit.status.value_or(task.status);
  if (status != task.status || edit.reason) set_status(task, status, edit.reason, now);
  if (edit.status != TaskStatus::open) return;
  task.attempts = 0;
  if (task.budget_tokens) task.budget_tokens = 0;
}

}  // namespace

Result<Task> edited(Task task, const TaskEdit& edit, Timestamp now) {
  if (task.removed_at && edit.status != TaskStatus::open) {
    return state_conflict("removed",
                          fmt::format("{0} was removed; `orcr task reopen {0}` brings it back", task.id));
  }
  if (edit.type && *edit.type != task.type && *edit.type != "epic" && !is_workable_type(*edit.type)) {
    return bad_task(
        fmt::format("unknown type \"{}\"; use task, bug, feature, chore, research or epic", *edit.type));
  }
  const TaskStatus status = edit.status.value_or(task.status);
  if (edit.reason && status != TaskStatus::blocked && status != TaskStatus::closed) {
    return bad_task("only a task that is blocked or closed has a reason; give that status too");
  }
  if (edit.title) task.title = *edit.title;
  if (edit.description) task.description = *edit.description;
  if (edit.acceptance) task.acceptance = *edit.acceptance;
  if (edit.type) task.type = *edit.type;
  if (edit.priority) task.priority = *edit.priority;
  if (edit.estimate) task.estimate = edit.estimate;
  if (edit.tier) task.tier = *edit.tier;
  if (edit.parent) task.parent = edit.parent->empty() ? std::nullopt : edit.parent;
  if (edit.deferred_until)
    task.deferred_until = *edit.deferred_until > now ? edit.deferred_until : std::nullopt;
  edit_list(task.areas, edit.areas, edit.remove_areas);
  edit_list(task.labels, edit.labels, edit.remove_labels);
  edit_list(task.depends_on, edit.after, {});
  for (const auto& [key, value] : edit.metadata) {
    task.metadata[key] = value;
    if (value.empty()) task.metadata.erase(key);
  }
  edit_status(task, edit, now);
  ORCR_CHECK(validate(task));
  return task;
}

void set_status(Task& task, TaskStatus status, std::optional<std::string> reason, Timestamp now) {
  if (status != task.status) {
    task.owner = task.blocked_reason = task.close_reason = task.commit = std::nullopt;
    task.closed_at = task.removed_at = std::nullopt;
    if (status == TaskStatus::closed) task.closed_at = now;
  }
  task.status = status;
  if (status == TaskStatus::blocked) {
    task.blocked_reason = std::move(reason);
  } else if (status == TaskStatus::closed) {
    task.close_reason = std::move(reason);
  }
}

void add_evidence(std::vector<Evidence>& list, Evidence evidence, Timestamp now) {
  evidence.text = std::string(tail_of(evidence.text, kMaxEvidenceBytes));
  evidence.at = now;
  list.push_back(std::move(evidence));
  if (list.size() > kMaxEvidenceKept) list.erase(list.begin());
}

Strings differences(const Task& before, const Task& after) {
  Strings names;
  for (const wire::Field& field : wire::kTypeOf<Task>.fields) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): `in` only takes an address.
    const auto packed = [&](const Task& task) {
      return wire::pack(*field.type, field.in(const_cast<Task*>(&task)));
    };
    if (packed(before) != packed(after)) names.emplace_back(field.name);
  }
  return names;
}

void drop_repeats(Strings& words) {
  if (words.size() < 2) return;
  std::set<std::string> seen;
  std::erase_if(words, [&](const std::string& word) { return !seen.insert(word).second; });
}

Status refuse_own_task(const std::optional<std::string>& caller_task, const std::string& id) {
  if (caller_task != id) return {};
  return state_conflict("own_task",
                        fmt::format("{} is your own task, which orcr closes when the work lands; if it "
                                    "cannot be done as written, say why in BLOCKED.md",
                                    id));
}

}  // namespace orcr::tasks
