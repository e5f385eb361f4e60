#include "services/tasks/candidates.h"

#include <algorithm>

#include "services/tasks/selection.h"

namespace orcr::tasks {
namespace {

// The same two vertices as in CycleSearch: a task, and as its negative the gate before its descendants.
struct Waiters {
  int weight = 0;
  Keys vertices;
};

Waiters waiters_on(Graph& graph, Key vertex) {
  Waiters waiters;
  if (vertex < 0) {
    for (const Key child : graph.children_of(-vertex)) {
      if (graph.node(child).unclosed) waiters.vertices.insert(waiters.vertices.end(), {child, -child});
    }
    return waiters;
  }
  for (const Key dependent : graph.dependents_of(vertex)) {
    if (!graph.node(dependent).unclosed) continue;
    waiters.vertices.push_back(dependent);
    if (!graph.children_of(dependent).empty() && !graph.is_beneath(vertex, dependent))
      waiters.vertices.push_back(-dependent);
  }
  const Graph::Node task = graph.node(vertex);
  const Graph::Node parent = task.parent != 0 ? graph.node(task.parent) : Graph::Node{};
  waiters.weight = task.is_epic ? 0 : 1;
  if (parent.is_epic && parent.unclosed) waiters.vertices.push_back(task.parent);
  return waiters;
}

class BusyAreas {
 public:
  BusyAreas(const Backlog& backlog, const TaskCandidates& request) : backlog_(&backlog) {
    for (const std::string& area : request.busy_areas) tags_.insert("area:" + area);
    if (!request.owner) return;
    for (const Key key : backlog.db().all<Key>("SELECT task FROM claims WHERE project = ? AND owner != ?",
                                               {backlog.project(), request.owner})) {
      for (const std::string& tag : tags_of(key)) tags_.insert(tag);
    }
  }

  // Takes the task's areas, if all of them are free.
  bool take(Key key) {
    const Strings tags = tags_of(key);
    if (std::ranges::any_of(tags, [&](const std::string& tag) { return tags_.contains(tag); })) return false;
    tags_.insert(tags.begin(), tags.end());
    return true;
  }

 private:
  [[nodiscard]] Strings tags_of(Key key) const {
    return backlog_->db().all<std::string>("SELECT tag FROM tags WHERE task = ? AND tag GLOB 'area:*'",
                                           {key});
  }

  const Backlog* backlog_;
  std::set<std::string> tags_;
};

Task with_branch(const Backlog& backlog, Key key) {
  Task task = backlog.load(key);
  task.branch = backlog.branch_of(key);
  return task;
}

Result<std::vector<Task>> finished_epics(const Backlog& backlog, const TaskScope& scope) {
  const Key top = scope.epic ? ORCR_TRY(backlog.resolve(*scope.epic)) : 0;
  std::vector<Task> epics;
  for (const Key key :
       backlog.db().all<Key>("SELECT key FROM tasks INDEXED BY tasks_finished WHERE project = ? AND finished",
                             {backlog.project()})) {
    if (scope.epic && key != top && !backlog.is_beneath(key, top)) continue;
    Task epic = with_branch(backlog, key);
    if (!scope.ids.empty() && std::ranges::count(scope.ids, epic.id) == 0) continue;
    if (!scope.label || key == top || std::ranges::count(epic.labels, *scope.label) > 0)
      epics.push_back(std::move(epic));
  }
  return epics;
}

}  // namespace

Result<Candidates> Ranking::candidates(const TaskStore& store, const TaskCandidates& request) {
  forget_if_outdated(store.shape);
  const Backlog backlog(store.store->db(), request.project.id);
  Candidates next;
  next.finished_epics = ORCR_TRY(finished_epics(backlog, request.scope));
  // Asked first, so that a deferral that ends during this request is in one answer or the other.
  next.next_deferral = backlog.db().one<Timestamp>(
      R"(SELECT min(deferred_until) FROM tasks INDEXED BY tasks_deferred
         WHERE project = ? AND startable AND deferred_until > 0 AND deferred_until > ?)",
      {backlog.project(), now()});

  const auto has_room = [&] { return std::cmp_less(next.tasks.size(), request.limit); };
  BusyAreas busy(backlog, request);
  Graph graph(backlog);
  const Selection ready = ORCR_TRY(Selection::of(backlog, request.scope, TaskView::ready));
  db::Rows rows = ready.in_order("key, priority");
  for (bool more = has_room() && rows.next(); more && has_room();) {
    std::vector<std::pair<int, Key>> peers;
    for (const int64_t priority = rows.integer(1); more && rows.integer(1) == priority; more = rows.next()) {
      peers.emplace_back(chain_length(graph, rows.integer(0)), rows.integer(0));
    }
    std::ranges::stable_sort(peers, std::greater(), &std::pair<int, Key>::first);
    for (const auto& [length, key] : peers) {
      if (has_room() && busy.take(key)) next.tasks.push_back(with_branch(backlog, key));
    }
  }
  return next;
}

// Lengths only break ties, so a huge graph keeps old ones for a while and is not walked after every edit.
void Ranking::forget_if_outdated(int64_t shape) {
  constexpr size_t kAlwaysExact = 2000;
  const bool is_fresh =
      std::cmp_less(awake_ms() - forgotten_at_, lengths_.size());  // A millisecond for each.
  if (shape == shape_ || (lengths_.size() > kAlwaysExact && is_fresh)) return;
  lengths_.clear();
  shape_ = shape;
  forgotten_at_ = awake_ms();
}

int Ranking::chain_length(Graph& graph, Key key) {
  struct Visit {
    Key vertex;
    Waiters waiters;
    int longest = 0;
  };
  std::vector<Visit> path;
  if (lengths_.try_emplace(key).second) path.push_back({key, waiters_on(graph, key)});
  while (!path.empty()) {
    Visit& visit = path.back();
    Keys& left = visit.waiters.vertices;
    if (left.empty()) {
      lengths_[visit.vertex] = visit.longest + visit.waiters.weight;
      path.pop_back();
    } else if (const auto [known, is_new] = lengths_.try_emplace(left.back()); is_new) {
      path.push_back({known->first, waiters_on(graph, known->first)});
    } else {
      visit.longest = std::max(visit.longest, known->second);
      left.pop_back();
    }
  }
  return lengths_[key];
}

}  // namespace orcr::tasks
