#include "services/tasks/graph.h"

#include <numeric>

namespace orcr::tasks {

Graph::Neighbours::Neighbours(std::span<const Edge> edges, size_t keys, Key Edge::* near, Key Edge::* far)
    : starts_(keys + 2), all_(edges.size()) {
  // Counted two places on, so that filling them in leaves each start where it belongs.
  for (const Edge& edge : edges) ++starts_.at(edge.*near + 2);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const Edge& edge : edges) all_[starts_[edge.*near + 1]++] = edge.*far;
}

bool Graph::is_in_memory() {
  constexpr int64_t kShortWalk = 1000;
  constexpr int64_t kRowsPerStep = 16;
  if (++steps_ == kShortWalk) last_key_ = backlog_->db().one<Key>("SELECT max(key) FROM tasks").value_or(0);
  if (steps_ == kShortWalk + last_key_ / kRowsPerStep) read_all();
  return !nodes_.empty();
}

// From indexes alone: the table holds every task's text.
void Graph::read_all() {
  db::Database& db = backlog_->db();
  const auto edges_of = [&](std::string_view sql) {
    std::vector<Edge> edges;
    for (const db::Row& row : db.query(sql)) edges.push_back({row.integer(0), row.integer(1)});
    return edges;
  };
  nodes_.resize(last_key_ + 1);
  const auto waits = edges_of("SELECT task, awaits FROM edges NOT INDEXED");
  dependencies_ = {waits, nodes_.size(), &Edge::from, &Edge::to};
  dependents_ = {waits, nodes_.size(), &Edge::to, &Edge::from};
  const auto family =
      edges_of("SELECT parent, key FROM tasks INDEXED BY tasks_by_parent WHERE parent IS NOT NULL");
  children_ = {family, nodes_.size(), &Edge::from, &Edge::to};
  for (const auto [parent, child] : family) nodes_[child].parent = parent;
  for (const Key key : db.all<Key>("SELECT key FROM tasks INDEXED BY tasks_epics WHERE type = 'epic'"))
    nodes_[key].is_epic = true;
  for (const Key key :
       db.all<Key>("SELECT key FROM tasks INDEXED BY tasks_in_order WHERE project = ? AND unclosed = 1",
                   {backlog_->project()}))
    nodes_[key].unclosed = true;
}

Graph::Node Graph::node(Key key) {
  if (is_in_memory()) return nodes_[key];
  db::Rows row =
      backlog_->db().query("SELECT parent, type = 'epic', unclosed FROM tasks WHERE key = ?", {key});
  return row.next() ? Node{row.integer(0), row.get<bool>(1), row.get<bool>(2)} : Node{};
}

Keys Graph::dependencies_of(Key key) {
  return is_in_memory() ? dependencies_.of(key) : backlog_->dependencies_of(key);
}

Keys Graph::dependents_of(Key key) {
  return is_in_memory() ? dependents_.of(key) : backlog_->dependents_of(key);
}

Keys Graph::children_of(Key key) { return is_in_memory() ? children_.of(key) : backlog_->children_of(key); }

bool Graph::is_beneath(Key key, Key ancestor) {
  do {
    key = node(key).parent;
  } while (key != 0 && key != ancestor);
  return key != 0;
}

}  // namespace orcr::tasks
