#include "services/tasks/commands.h"

#include <fmt/format.h>

#include "common/base/random.h"
#include "services/tasks/edit.h"

namespace orcr::tasks {
namespace {

constexpr size_t kMaxPrefixLength = 16;
constexpr size_t kIdLength = 4;
constexpr size_t kMaxChangedBytes = size_t{128} << 20;

std::string prefix_of(const Project& project) {
  std::string prefix = lowercase(Path(project.root).filename().string());
  std::erase_if(prefix, [](unsigned char letter) { return letter >= 0x80 || std::isalnum(letter) == 0; });
  return prefix.empty() ? "task" : prefix.substr(0, kMaxPrefixLength);
}

// Its last part names it alone, and grows as the short ones run out.
std::string new_id(const Backlog& backlog, const Project& project) {
  for (size_t tries = 0;; ++tries) {
    const std::string word = random_word(kIdLength + tries / 3);
    const auto taken = backlog.resolve(word);
    if (!taken && !taken.error().details.contains("candidates")) return prefix_of(project) + "-" + word;
  }
}

Result<TaskEdit> with_whole_ids(const Backlog& backlog, TaskEdit edit) {
  if (edit.parent && !edit.parent->empty())
    edit.parent = backlog.id_of(ORCR_TRY(backlog.resolve(*edit.parent)));
  for (std::string& id : edit.after) id = backlog.id_of(ORCR_TRY(backlog.resolve(id)));
  return edit;
}

Status check_parent(const Backlog& backlog, Key key, const Task& task) {
  if (!task.parent) return {};
  const Key parent = ORCR_TRY(backlog.resolve(*task.parent));
  if (parent == key || backlog.is_beneath(parent, key)) {
    return invalid_request("cycle",
                           fmt::format("that would make a cycle: {0} -> {1} -> {0}; choose a parent that is "
                                       "not beneath it",
                                       task.id, *task.parent));
  }
  if (backlog.ancestors_of(parent).size() >= kMaxNesting) return too_deep(task.id);
  return {};
}

size_t weight_of(const Task& task) {
  return text_bytes(task) + task.title.size() + task.close_reason.value_or("").size() +
         task.blocked_reason.value_or("").size();
}

// `change` gives what each task is to become.
Result<ManyTasks> change_each(Changes& changes, const Strings& ids,
                              const std::optional<std::string>& caller_task,
                              const std::function<Result<Task>(Task)>& change) {
  const Backlog& backlog = changes.backlog();
  const Keys keys = ORCR_TRY(backlog.resolve_all(ids));
  size_t bytes = 0;
  size_t left = keys.size();
  for (const Key key : keys) {
    const Task before = backlog.load(key);
    ORCR_CHECK(refuse_own_task(caller_task, before.id));
    Task after = ORCR_TRY(change(before));
    // Each of the rest will be at least as large as what this one gained, so most refusals come at the first.
    const size_t gained = std::max(weight_of(after), weight_of(before)) - weight_of(before);
    bytes += weight_of(after);
    if (bytes + gained * --left > kMaxChangedBytes) {
      return invalid_request(
          "too_large",
          fmt::format(
              "one command changes at most {} MiB of tasks, so nothing was changed; give fewer ids at a time",
              kMaxChangedBytes >> 20));
    }
    if (after.parent != before.parent) ORCR_CHECK(check_parent(backlog, key, after));
    changes.save(key, &before, std::move(after));
  }
  ORCR_CHECK(changes.settle());
  ManyTasks changed;
  for (const Key key : keys) changed.tasks.push_back(backlog.load(key));
  return changed;
}

}  // namespace

Result<OneTask> create(TaskStore& store, const TaskCreate& request) {
  Changes changes(store, request.project, Author::person);
  const Backlog& backlog = changes.backlog();
  const TaskEdit edit = ORCR_TRY(with_whole_ids(backlog, request.task));
  Task task = ORCR_TRY(edited({.id = new_id(backlog, request.project)}, edit, changes.time()));
  task.created_at = task.updated_at = changes.time();
  const Key key = changes.reserve(task.id);
  ORCR_CHECK(check_parent(backlog, key, task));
  changes.save(key, nullptr, task);
  ORCR_CHECK(changes.settle());
  return OneTask{std::move(task)};
}

Result<ManyTasks> update(TaskStore& store, const TaskUpdate& request) {
  Changes changes(store, request.project, Author::person);
  const TaskEdit edit = ORCR_TRY(with_whole_ids(changes.backlog(), request.set));
  return change_each(changes, request.ids, request.caller_task,
                     [&](Task task) { return edited(std::move(task), edit, changes.time()); });
}

Result<ManyTasks> note(TaskStore& store, const TaskNote& request) {
  if (trim(request.text).empty()) return invalid_request("invalid_task", "a note needs some text");
  Changes changes(store, request.project, Author::person);
  return change_each(changes, request.ids, std::nullopt, [&](Task task) {
    task.notes.push_back(request.text);
    return edited(std::move(task), {}, changes.time());
  });
}

Result<ManyTasks> remove(TaskStore& store, const TaskRemove& request) {
  Changes changes(store, request.project, Author::person);
  return change_each(changes, request.ids, request.caller_task, [&](Task task) {
    if (task.status != TaskStatus::closed) set_status(task, TaskStatus::closed, "removed", changes.time());
    if (!task.removed_at) task.removed_at = changes.time();
    return task;
  });
}

Result<OneTask> depend(TaskStore& store, const TaskDepend& request) {
  Changes changes(store, request.project, Author::person);
  const std::string on = changes.backlog().id_of(ORCR_TRY(changes.backlog().resolve(request.on)));
  ManyTasks changed =
      ORCR_TRY(change_each(changes, {request.id}, request.caller_task, [&](Task task) -> Result<Task> {
        if (!request.remove) return edited(std::move(task), {.after = {on}}, changes.time());
        std::erase(task.depends_on, on);
        return task;
      }));
  return OneTask{std::move(changed.tasks.front())};
}

}  // namespace orcr::tasks
