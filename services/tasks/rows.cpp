#include "services/tasks/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "common/protocol/acceptance.h"

namespace orcr::tasks {
namespace {

Strings only_in(Strings these, Strings others) {
  std::ranges::sort(these);
  std::ranges::sort(others);
  Strings rest;
  std::ranges::set_difference(these, others, std::back_inserter(rest));
  return rest;
}

void write_tags(db::Database& db, Key key, const Task* before, const Task& after) {
  if (before != nullptr) {
    if (before->labels == after.labels && before->areas == after.areas) return;
    db.run("DELETE FROM tags WHERE task = ?", {key});
  }
  const auto tag = [&](const std::string& text) {
    db.run("INSERT OR IGNORE INTO tags VALUES (?, ?)", {key, text});
  };
  for (const std::string& label : after.labels) tag("label:" + label);
  for (const std::string& area : after.areas) tag("area:" + area);
}

void write_record(const Backlog& backlog, Key key, bool is_new, const Task& task, std::optional<Key> parent) {
  // A new task's waits are a guess, which saves most of a large import from being written twice.
  constexpr std::string_view kInsert = R"(
    INSERT INTO tasks (key, state, unclosed, startable, parent, type, priority, created_at, deferred_until, title,
                       record, project, id, reversed_id, waiting, barred)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?15))";
  constexpr std::string_view kUpdate = R"(
    UPDATE tasks SET state = ?2, unclosed = ?3, startable = ?4, parent = ?5, type = ?6, priority = ?7,
      created_at = ?8, deferred_until = ?9, title = ?10, record = ?11, finished = finished AND state = ?2
    WHERE key = ?1)";
  constexpr size_t kUpdatedValues = 11;
  const wire::Raw record = wire::pack(task);
  const std::string reversed_id = reversed(task.id);
  const std::array<db::Param, 15> values{key,
                                         task.removed_at ? "removed" : name_of(task.status),
                                         task.status != TaskStatus::closed,
                                         task.status == TaskStatus::open && is_workable_type(task.type),
                                         parent,
                                         task.type,
                                         task.priority,
                                         task.created_at,
                                         task.deferred_until.value_or(0),
                                         task.title,
                                         record,
                                         backlog.project(),
                                         task.id,
                                         reversed_id,
                                         !task.depends_on.empty()};
  backlog.db()
      .query(is_new ? kInsert : kUpdate, std::span(values).first(is_new ? values.size() : kUpdatedValues))
      .next();
}

}  // namespace

Linked write_rows(const Backlog& backlog, Key key, const Task* before, const Task& after,
                  const std::function<Key(const std::string&)>& key_of) {
  db::Database& db = backlog.db();
  Linked linked;
  if (after.parent) linked.parent = key_of(*after.parent);
  write_record(backlog, key, before == nullptr, after, linked.parent);
  write_tags(db, key, before, after);

  const Strings none;
  const Strings& had = before != nullptr ? before->depends_on : none;
  if (had == after.depends_on) return linked;
  for (const std::string& id : only_in(had, after.depends_on)) {
    db.run("DELETE FROM edges WHERE task = ? AND awaits = ?", {key, key_of(id)});
  }
  for (const std::string& id : only_in(after.depends_on, had)) {
    linked.new_dependencies.push_back(key_of(id));
    db.run("INSERT INTO edges VALUES (?, ?)", {key, linked.new_dependencies.back()});
  }
  return linked;
}

void erase_project_rows(const Backlog& backlog) {
  for (const char* table : {"edges", "tags", "evidence", "claims"}) {
    backlog.db().run(
        fmt::format("DELETE FROM {} WHERE task IN (SELECT key FROM tasks WHERE project = ?)", table),
        {backlog.project()});
  }
  backlog.db().run("DELETE FROM tasks WHERE project = ?", {backlog.project()});
}

}  // namespace orcr::tasks
