#include "services/tasks/selection.h"

#include <fmt/format.h>

#include "services/tasks/readiness.h"
#include "services/tasks/search.h"

namespace orcr::tasks {

Result<Selection> Selection::of(const Backlog& backlog, const TaskFilter& filter) {
  constexpr std::string_view kTagged = "EXISTS (SELECT 1 FROM tags WHERE task = tasks.key AND tag = ?)";
  constexpr size_t kMaxTagsWanted = 100;
  constexpr size_t kMaxSearchBytes = 4096;
  if (filter.areas.size() + filter.labels.size() > kMaxTagsWanted ||
      filter.text.value_or("").size() > kMaxSearchBytes) {
    return invalid_request(
        "too_many",
        fmt::format("a filter takes at most {} labels and areas, and {} bytes to search for; give fewer",
                    kMaxTagsWanted, kMaxSearchBytes));
  }
  Selection selection(backlog);
  selection.choose_view(filter);
  // The + keeps the index that gives the order, which is then read without visiting the tasks that miss.
  if (filter.text)
    selection.require("+key IN (SELECT value FROM json_each(?))",
                      wire::to_json(search(backlog, *filter.text)));
  if (filter.status) selection.require("state = ?", std::string(name_of(*filter.status)));
  if (filter.type) selection.require("type = ?", *filter.type);
  for (const std::string& area : filter.areas) selection.require(kTagged, "area:" + area);
  for (const std::string& label : filter.labels) selection.require(kTagged, "label:" + label);
  if (filter.childless) {
    selection.require(
        "NOT EXISTS (SELECT 1 FROM tasks AS child WHERE parent = tasks.key AND state != 'removed')");
  }
  if (filter.epic) {
    selection.require(R"(key IN (
      WITH RECURSIVE beneath (key) AS (
        SELECT key FROM tasks WHERE parent = ? UNION ALL SELECT tasks.key FROM beneath JOIN tasks ON parent = beneath.key)
      SELECT key FROM beneath))",
                      ORCR_TRY(backlog.resolve(*filter.epic)));
    selection.index_ = "NOT INDEXED";
  }
  if (filter.parent) {
    selection.require("parent = ?", ORCR_TRY(backlog.resolve(*filter.parent)));
    selection.index_ = "INDEXED BY tasks_by_parent";
  }
  return selection;
}

Result<Selection> Selection::of(const Backlog& backlog, const TaskScope& scope, TaskView view) {
  const TaskFilter filter{
      .view = view, .epic = scope.epic, .labels = scope.label ? Strings{*scope.label} : Strings()};
  Selection selection = ORCR_TRY(of(backlog, filter));
  if (!scope.ids.empty())
    selection.require("id IN (SELECT value FROM json_each(?))", wire::to_json(scope.ids));
  return selection;
}

void Selection::choose_view(const TaskFilter& filter) {
  if (filter.status || filter.view == TaskView::removed) index_ = kByState;
  if (filter.status || filter.view != TaskView::all) order_ = "priority, created_at, key";
  if (filter.view == TaskView::all) return require("state != 'removed'");
  if (filter.view == TaskView::ready) {
    index_ = "INDEXED BY tasks_ready";
    return require(kReady, now());
  }
  if (filter.view == TaskView::removed) return require("state = 'removed'");
  if (filter.view == TaskView::unclosed)
    return require("unclosed = ?", filter.status == TaskStatus::closed ? 0 : 1);
  require("unclosed = 1 AND (state = 'blocked' OR (state = 'open' AND (waiting OR deferred_until > ?)))",
          now());
}

void Selection::require(std::string_view condition, std::optional<Value> value) {
  conditions_ += fmt::format(" AND {}", condition);
  if (value) values_.push_back(std::move(*value));
}

db::Rows Selection::in_order(std::string_view columns) const { return run(columns, "ORDER BY " + order_); }

int64_t Selection::count() const {
  db::Rows row = run("count(*)", "");
  return row.next() ? row.integer(0) : 0;
}

std::map<std::string, int64_t> Selection::count_by_state() {
  if (index_ == kInOrder) index_ = kByState;
  std::map<std::string, int64_t> counts;
  for (const db::Row& row : run("state, count(*)", "GROUP BY state"))
    counts[row.get<std::string>(0)] = row.integer(1);
  return counts;
}

db::Rows Selection::run(std::string_view columns, std::string_view ending) const {
  std::vector<db::Param> params;
  params.reserve(values_.size());
  for (const Value& value : values_) std::visit([&](const auto& held) { params.emplace_back(held); }, value);
  return db_->query(fmt::format("SELECT {} FROM tasks {} WHERE {} {}", columns, index_, conditions_, ending),
                    params);
}

}  // namespace orcr::tasks
