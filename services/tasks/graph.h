// A project's edges and hierarchy, for a walk that may be long. A short walk asks the store at each step.
// Once that has cost a fair part of reading everything, everything is read.
#pragma once

#include <span>

#include "services/tasks/backlog.h"

namespace orcr::tasks {

class Graph {
 public:
  struct Node {
    Key parent = 0;  // 0 for none.
    bool is_epic = false;
    bool unclosed = false;
  };

  explicit Graph(const Backlog& backlog) : backlog_(&backlog) {}

  Node node(Key key);
  Keys dependencies_of(Key key);
  Keys dependents_of(Key key);
  Keys children_of(Key key);
  bool is_beneath(Key key, Key ancestor);

  // After the store has changed.
  void forget() { *this = Graph(*backlog_); }

 private:
  struct Edge {
    Key from;
    Key to;
  };

  class Neighbours {
   public:
    Neighbours() = default;
    Neighbours(std::span<const Edge> edges, size_t keys, Key Edge::* near, Key Edge::* far);
    [[nodiscard]] Keys of(Key key) const {
      return {all_.begin() + starts_[key], all_.begin() + starts_[key + 1]};
    }

   private:
    std::vector<ptrdiff_t> starts_;
    Keys all_;
  };

  // Counts a step, and says whether to take it in memory.
  bool is_in_memory();
  void read_all();

  const Backlog* backlog_;
  int64_t steps_ = 0;
  Key last_key_ = 0;
  std::vector<Node> nodes_;  // By key.
  Neighbours dependencies_;
  Neighbours dependents_;
  Neighbours children_;
};

}  // namespace orcr::tasks
