#include "services/tasks/cycles.h"

#include <fmt/format.h>

#include <algorithm>

namespace orcr::tasks {
namespace {

constexpr size_t kMostStepsShown = 50;

}  // namespace

Error cycle_error(const Backlog& backlog, const Cycle& cycle) {
  Strings ids{backlog.id_of(cycle.front().from)};
  std::string text = ids.front();
  for (const Step& step : cycle) {
    if (ids.size() > kMostStepsShown) {
      text += fmt::format(" -> ... ({} steps in all)", cycle.size());
      break;
    }
    ids.push_back(backlog.id_of(step.to));
    text += " -> " + ids.back();
    if (!step.is_dependency)
      text += backlog.is_beneath(step.to, step.from) ? " (beneath it)" : " (its parent)";
  }
  return invalid_request("cycle", "that would make a cycle: " + text + "; `orcr task dep rm` removes an edge")
      .with("cycle", ids);
}

Status CycleSearch::among_ancestors(Key key) {
  const Keys ancestors = backlog_->ancestors_of(key);
  if (ancestors.empty()) return {};
  for (const Key dependency : backlog_->dependencies_of(key)) {
    if (std::ranges::count(ancestors, dependency) == 0) continue;
    ORCR_CHECK(breaker_({{key, dependency, true}, {dependency, key, false}}));
  }
  return {};
}

bool CycleSearch::can_be_reached(Key key) const {
  return backlog_->db()
      .query(R"(SELECT 1 WHERE EXISTS (SELECT 1 FROM edges WHERE awaits = ?1)
                  OR EXISTS (SELECT 1 FROM tasks WHERE parent = ?1)
                  OR (SELECT parent FROM tasks WHERE key = ?1) IS NOT NULL)",
             {key})
      .next();
}

Status CycleSearch::from(Key key) {
  if (!places_.contains(key)) enter({key, false, false});
  while (!path_.empty()) {
    Visit& visit = path_.back();
    if (visit.taken == visit.arcs.size()) {
      places_[visit.entered_by.vertex()] = kCleared;
      path_.pop_back();
      continue;
    }
    const Arc arc = visit.arcs[visit.taken++];
    const auto place = places_.find(arc.vertex());
    if (place == places_.end()) {
      enter(arc);
    } else if (place->second != kCleared) {
      ORCR_CHECK(break_cycle(place->second));
    }
  }
  return {};
}

void CycleSearch::enter(Arc arc) {
  Visit visit{arc, {}};
  for (const Key dependency : graph_.dependencies_of(arc.to)) {
    if (!arc.to_gate || !graph_.is_beneath(dependency, arc.to))
      visit.arcs.push_back({dependency, false, true});
  }
  const Graph::Node task = graph_.node(arc.to);
  if (task.parent != 0) visit.arcs.push_back({task.parent, true, false});
  if (!arc.to_gate && task.is_epic) {
    for (const Key child : graph_.children_of(arc.to)) visit.arcs.push_back({child, false, false});
  }
  places_[arc.vertex()] = path_.size();
  path_.push_back(std::move(visit));
}

Status CycleSearch::break_cycle(size_t start) {
  Cycle cycle;
  for (const Visit& visit : std::span(path_).subspan(start)) {
    const Arc& taken = visit.arcs[visit.taken - 1];
    cycle.push_back({visit.entered_by.to, taken.to, taken.is_dependency});
  }
  const size_t broken = start + ORCR_TRY(breaker_(cycle));
  graph_.forget();
  while (path_.size() > broken + 1) {
    places_.erase(path_.back().entered_by.vertex());
    path_.pop_back();
  }
  return {};
}

}  // namespace orcr::tasks
