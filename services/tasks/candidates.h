// Which ready tasks should start next.
#pragma once

#include "services/tasks/changes.h"
#include "services/tasks/graph.h"

namespace orcr::tasks {

class Ranking {
 public:
  Result<Candidates> candidates(const TaskStore& store, const TaskCandidates& request);

 private:
  void forget_if_outdated(int64_t shape);
  // How many tasks are in the longest chain that waits on it, itself included.
  int chain_length(Graph& graph, Key key);

  // Kept in memory and not in the store, where one new task at the end of a chain would rewrite all of it.
  std::unordered_map<Key, int> lengths_;
  int64_t shape_ = 0;
  int64_t forgotten_at_ = 0;
};

}  // namespace orcr::tasks
