#include "services/tasks/edit.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/protocol/acceptance.h"

namespace orcr::tasks {
namespace {

constexpr int kLastPriority = 4;
constexpr size_t kMaxWordBytes = 200;
constexpr size_t kMaxTitleBytes = 4096;
constexpr size_t kMaxEntries = 250'000;
constexpr size_t kMaxReasonBytes = size_t{128} << 10;
constexpr size_t kMaxEvidenceBytes = size_t{16} << 10;
constexpr size_t kMaxEvidenceKept = 50;

Error bad_task(std::string message) { return invalid_request("invalid_task", std::move(message)); }

// An id becomes part of a branch's name, of paths and of command lines.
bool is_safe_id(std::string_view id) {
  const auto is_safe = [](unsigned char byte) {
    return byte >= 0x80 || std::isalnum(byte) != 0 ||
           std::string_view("._-+#@").find(static_cast<char>(byte)) != std::string_view::npos;
  };
  return !id.empty() && id.size() <= kMaxWordBytes && std::ranges::all_of(id, is_safe) &&
         !id.starts_with('-') && !id.starts_with('.') && !id.ends_with('.') && !id.ends_with(".lock") &&
         !contains(id, "..");
}

size_t entry_count(const Task& task) {
  return task.notes.size() + task.labels.size() + task.areas.size() + task.depends_on.size() +
         task.metadata.size() + (task.links ? task.links->size() : 0);
}

// These go into events, and an event that outgrew a request would hold up all that come after it.
Status check_event_fields(const Task& task) {
  if (task.blocked_reason.value_or("").size() + task.close_reason.value_or("").size() > kMaxReasonBytes) {
    return bad_task(
        fmt::format("a reason takes at most {} KiB; put the rest in a note", kMaxReasonBytes >> 10));
  }
  if (std::max({task.type.size(), task.owner.value_or("").size(), task.commit.value_or("").size()}) >
      kMaxWordBytes) {
    return bad_task(fmt::format("a type, an owner or a commit takes at most {} bytes", kMaxWordBytes));
  }
  return {};
}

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

size_t text_bytes(const Task& task) {
  size_t bytes = task.description.size() + task.acceptance.size();
  for (const Strings* list : {&task.notes, &task.labels, &task.areas, &task.depends_on}) {
    for (const std::string& text : *list) bytes += text.size();
  }
  for (const auto& [key, value] : task.metadata) bytes += key.size() + value.size();
  for (const TaskLink& link : task.links.value_or(std::vector<TaskLink>()))
    bytes += link.type.size() + link.id.size();
  return bytes;
}

Status validate(const Task& task) {
  if (!is_safe_id(task.id)) {
    return bad_task(
        fmt::format("the id \"{}\" cannot name a branch; use at most {} letters, digits and . _ -",
                    head_of(task.id, kMaxWordBytes), kMaxWordBytes));
  }
  if (trim(task.title).empty()) return bad_task("a task needs a title");
  if (task.title.size() > kMaxTitleBytes) {
    return bad_task(
        fmt::format("a title takes at most {} bytes; put the rest in the description", kMaxTitleBytes));
  }
  if (task.priority < 0 || task.priority > kLastPriority) {
    return bad_task(
        fmt::format("the priority {} is not one of 0 (first) to {}", task.priority, kLastPriority));
  }
  if (task.estimate.value_or(0) < 0) return bad_task("an estimate is a number of minutes, and not negative");
  if (text_bytes(task) > kMaxTaskTextBytes) {
    return bad_task(
        fmt::format("a task holds at most {} MiB of text; name a file instead", kMaxTaskTextBytes >> 20));
  }
  if (entry_count(task) > kMaxEntries) {
    return bad_task(
        fmt::format("a task has at most {} notes, labels, areas, dependencies and metadata in all; group its "
                    "dependencies under an epic",
                    kMaxEntries));
  }
  ORCR_CHECK(check_event_fields(task));
  for (const Strings* words : {&task.labels, &task.areas}) {
    for (const std::string& word : *words) {
      if (word.empty() || word.size() > kMaxTitleBytes)
        return bad_task("a label or an area is empty, or too long");
    }
  }
  return {};
}

Status validate(const Project& project) {
  if (is_safe_id(project.id)) return {};
  return invalid_request("project_required", "give the `project` with its id; see orcr-tasks(8)");
}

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

Error too_deep(const std::string& id) {
  return invalid_request("too_deep",
                         fmt::format("{} would be nested more than {} deep; give it a nearer parent, and "
                                     "order tasks with dependencies",
                                     id, kMaxNesting));
}

}  // namespace orcr::tasks
