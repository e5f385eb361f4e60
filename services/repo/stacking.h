// The merge queue's work in git: stacking changes without a checkout, and moving the branch. It blocks.
#pragma once

#include "services/repo/merge_queue.h"

namespace orcr::repo {

struct Candidate {
  std::shared_ptr<const RepoLand> request;
  Strings recorded;  // Commits that the branch may already have been moved to for it.
};

// `changes` are those that the effect names, in its order.
queue::Stacked stack_changes(const queue::Stack& stack, const std::vector<Candidate>& changes);
queue::Moved move_branch(const queue::Move& move, const std::vector<Candidate>& changes);

}  // namespace orcr::repo
