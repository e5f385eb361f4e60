// Finding tasks that could never close because they wait for one another.
//
// A task waits for its dependencies, for whatever its ancestors wait for outside themselves, and, if it is an
// epic, for its children. Closed tasks count too, since they can be reopened.
#pragma once

#include <functional>
#include <unordered_map>

#include "services/tasks/graph.h"

namespace orcr::tasks {

struct Step {
  Key from;
  Key to;
  bool is_dependency;  // Otherwise it leads to a parent or a child.
};
using Cycle = std::vector<Step>;

// Removes one dependency of the cycle and gives its place in it, or refuses.
using CycleBreaker = std::function<Result<size_t>(const Cycle&)>;

// `invalid_request`/`cycle`, with the cycle written out.
Error cycle_error(const Backlog& backlog, const Cycle& cycle);

class CycleSearch {
 public:
  CycleSearch(const Backlog& backlog, CycleBreaker breaker)
      : backlog_(&backlog), graph_(backlog), breaker_(std::move(breaker)) {}

  // Hands the breaker each dependency of the task on one of its own ancestors.
  Status among_ancestors(Key key);
  // Hands the breaker each cycle that the task leads to. No task is searched twice.
  Status from(Key key);
  // Whether anything waits for it or lies beneath it. If not, it is in no cycle.
  [[nodiscard]] bool can_be_reached(Key key) const;

 private:
  // A task is two vertices: its own closing, and the gate that it puts before its descendants.
  struct Arc {
    Key to;
    bool to_gate;
    bool is_dependency;
    [[nodiscard]] int64_t vertex() const { return to_gate ? -to : to; }
  };
  struct Visit {
    Arc entered_by;
    std::vector<Arc> arcs;
    size_t taken = 0;
  };
  static constexpr size_t kCleared = SIZE_MAX;

  void enter(Arc arc);
  Status break_cycle(size_t start);

  const Backlog* backlog_;
  Graph graph_;
  CycleBreaker breaker_;
  std::vector<Visit> path_;
  std::unordered_map<int64_t, size_t> places_;  // Where a vertex is on the path, or kCleared.
};

}  // namespace orcr::tasks
