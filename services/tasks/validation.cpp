#include "services/tasks/validation.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.h"

namespace orcr::tasks {
namespace {

constexpr int kLastPriority = 4;
constexpr size_t kMaxWordBytes = 200;
constexpr size_t kMaxTitleBytes = 4096;
constexpr size_t kMaxEntries = 250'000;
constexpr size_t kMaxReasonBytes = size_t{128} << 10;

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

}  // namespace

Error bad_task(std::string message) { return invalid_request("invalid_task", std::move(message)); }

Error too_deep(const std::string& id) {
  return invalid_request("too_deep",
                         fmt::format("{} would be nested more than {} deep; give it a nearer parent, and "
                                     "order tasks with dependencies",
                                     id, kMaxNesting));
}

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

}  // namespace orcr::tasks
