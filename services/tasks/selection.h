// A filter, as SQL.
#pragma once

#include "services/tasks/backlog.h"

namespace orcr::tasks {

// The filter's `limit` is left to the caller, who reads as many rows as it wants.
class Selection {
 public:
  static Result<Selection> of(const Backlog& backlog, const TaskFilter& filter);
  static Result<Selection> of(const Backlog& backlog, const TaskScope& scope, TaskView view);

  // By priority, then age; closed tasks last.
  [[nodiscard]] db::Rows in_order(std::string_view columns) const;
  [[nodiscard]] int64_t count() const;
  [[nodiscard]] std::map<std::string, int64_t> count_by_state();

 private:
  static constexpr std::string_view kInOrder = "INDEXED BY tasks_in_order";
  static constexpr std::string_view kByState = "INDEXED BY tasks_by_state";

  using Value = std::variant<int64_t, std::string>;

  explicit Selection(const Backlog& backlog) : db_(&backlog.db()), values_{backlog.project()} {}
  void choose_view(const TaskFilter& filter);
  void require(std::string_view condition, std::optional<Value> value = {});
  [[nodiscard]] db::Rows run(std::string_view columns, std::string_view ending) const;

  db::Database* db_;
  std::string_view index_ = kInOrder;
  std::string order_ = "unclosed DESC, priority, created_at, key";
  std::string conditions_ = "project = ?";
  std::vector<Value> values_;
};

}  // namespace orcr::tasks
