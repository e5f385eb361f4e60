#include "services/tasks/readiness.h"

#include <fmt/format.h>

#include "common/protocol/acceptance.h"

namespace orcr::tasks {
namespace {

constexpr size_t kMostIdsExplained = 8;

db::Rows unclosed_dependencies(const Backlog& backlog, Key key) {
  return backlog.db().query(
      "SELECT key, parent, id FROM edges CROSS JOIN tasks ON key = awaits WHERE task = ? AND unclosed",
      {key});
}

// An ancestor's wait for its own descendants does not hold back the tasks beneath it.
bool lies_outside(const Backlog& backlog, const db::Row& dependency, Key key) {
  return dependency.is_null(1) || !backlog.is_beneath(dependency.integer(0), key);
}

Strings awaited_ids(const Backlog& backlog, Key key, bool outside_only) {
  Strings ids;
  for (const db::Row& dependency : unclosed_dependencies(backlog, key)) {
    if (outside_only && !lies_outside(backlog, dependency, key)) continue;
    if (ids.size() == kMostIdsExplained) {
      ids.emplace_back("and more");
      break;
    }
    ids.emplace_back(dependency.text(2));
  }
  return ids;
}

Strings causes_of_waiting(const Backlog& backlog, Key key) {
  Strings causes;
  if (const Strings ids = awaited_ids(backlog, key, false); !ids.empty()) {
    causes.push_back("waits for " + join(ids, ", "));
  }
  for (const Key ancestor : backlog.ancestors_of(key)) {
    if (backlog.db().one<bool>("SELECT barred FROM tasks WHERE key = ?", {ancestor}) != true) break;
    if (const Strings ids = awaited_ids(backlog, ancestor, true); !ids.empty()) {
      causes.push_back(fmt::format("its ancestor {} waits for {}", backlog.id_of(ancestor), join(ids, ", ")));
    }
  }
  return causes;
}

}  // namespace

WaitsCheck check_waits(const Backlog& backlog, Key key) {
  db::Rows row = backlog.db().query(
      "SELECT waiting, barred, (SELECT barred FROM tasks WHERE key = task.parent) FROM tasks AS task WHERE "
      "key = ?",
      {key});
  if (!row.next()) return {};
  const Waits stored{row.get<bool>(0), row.get<bool>(1)};
  if (row.get<bool>(2)) return {stored, {true, true}};
  Waits actual;
  for (const db::Row& dependency : unclosed_dependencies(backlog, key)) {
    actual = {true, lies_outside(backlog, dependency, key)};
    if (actual.barred) break;
  }
  return {stored, actual};
}

void refresh_waits(const Backlog& backlog, Keys stale) {
  for (size_t next = 0; next < stale.size(); ++next) {
    const Key key = stale[next];
    const auto [stored, actual] = check_waits(backlog, key);
    if (stored == actual) continue;
    backlog.db().run("UPDATE tasks SET waiting = ?, barred = ? WHERE key = ?",
                     {actual.waiting, actual.barred, key});
    if (stored.barred == actual.barred) continue;
    for (const Key child : backlog.children_of(key)) stale.push_back(child);
  }
}

bool is_finished_epic(const Backlog& backlog, Key key) {
  constexpr std::string_view kAllChildrenClosed = R"(
    SELECT 1 FROM tasks WHERE key = ?1 AND type = 'epic' AND state IN ('open', 'in_progress')
      AND NOT EXISTS (SELECT 1 FROM tasks WHERE parent = ?1 AND unclosed = 1)
      AND EXISTS (SELECT 1 FROM tasks WHERE parent = ?1 AND state = 'closed'))";
  return backlog.db().query(kAllChildrenClosed, {key}).next() && !unclosed_dependencies(backlog, key).next();
}

std::optional<std::string> why_not_ready(const Backlog& backlog, Key key, const Task& task, Timestamp now) {
  if (task.removed_at) return "removed";
  if (task.status == TaskStatus::closed) return "closed";
  Strings causes;
  if (task.status == TaskStatus::in_progress)
    causes.push_back(task.owner ? "claimed by " + *task.owner : "in progress");
  if (task.status == TaskStatus::blocked) {
    causes.push_back(task.blocked_reason ? "set aside: " + *task.blocked_reason : "set aside");
  }
  if (task.deferred_until > now)
    causes.push_back("deferred until " + to_rfc3339(task.deferred_until.value_or(0)));
  for (std::string& cause : causes_of_waiting(backlog, key)) causes.push_back(std::move(cause));
  if (!is_workable_type(task.type)) causes.push_back(fmt::format("the type {} is never assigned", task.type));
  if (causes.empty()) return std::nullopt;
  return join(causes, "; ");
}

}  // namespace orcr::tasks
