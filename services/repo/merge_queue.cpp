#include "services/repo/merge_queue.h"

#include <algorithm>

namespace orcr::repo {

std::vector<queue::Effect> MergeQueue::step(const queue::Event& event, bool spare_slot) {
  std::visit([this](const auto& each) { apply(each); }, event);
  advance(spare_slot, std::holds_alternative<queue::Stacked>(event));
  return std::exchange(effects_, {});
}

void MergeQueue::apply(const queue::Joined& joined) { waiting_.push_back({joined.task}); }

void MergeQueue::apply(const queue::Left& left) {
  const auto entry = std::ranges::find(stacked_, left.task, &Entry::task);
  const auto index = static_cast<size_t>(entry - stacked_.begin());
  if (index < moving_) {
    entry->leaving = true;  // Too late, unless the move fails.
    return;
  }
  unstack_from(index);
  answer_waiting(left.task, {LandingOutcome::withdrawn});
}

void MergeQueue::apply(const queue::Stacked& stacked) {
  stacking_ = false;
  if (stacked.epoch != epoch_) return;
  if (stacked_.empty()) base_ = stacked.onto;
  for (const queue::Placement& placement : stacked.placements) {
    const auto entry = std::ranges::find(waiting_, placement.task, &Entry::task);
    if (placement.answer) {
      answer_waiting(placement.task, *placement.answer);
    } else if (placement.commit) {
      waiting_.erase(entry);
      stacked_.push_back({placement.task, *placement.commit});
    } else {
      entry->deferred = true;
    }
  }
}

void MergeQueue::apply(const queue::Gated& gated) {
  const auto entry = std::ranges::find(stacked_, gated.commit, &Entry::commit);
  if (entry == stacked_.end() || !entry->gating) return;
  entry->gating = false;
  entry->green = gated.passed;
  entry->reds = gated.passed ? 0 : entry->reds + 1;
  entry->output = gated.output;
}

void MergeQueue::apply(const queue::Moved& moved) {
  const size_t count = std::exchange(moving_, 0);
  if (moved.moved) {
    for (size_t landed = 0; landed < count; ++landed) {
      base_ = stacked_.front().commit;
      effects_.emplace_back(queue::Answer{stacked_.front().task, {LandingOutcome::landed, base_}});
      stacked_.pop_front();
    }
    for (Entry& entry : waiting_) entry.deferred = false;
    return;
  }
  std::map<std::string, Landing> answers = moved.answers;
  for (const Entry& entry : stacked_) {
    if (entry.leaving) answers[entry.task] = {LandingOutcome::withdrawn};
  }
  unstack_from(0);
  for (const auto& [task, landing] : answers) answer_waiting(task, landing);
}

void MergeQueue::advance(bool spare_slot, bool just_stacked) {
  size_t proven = stacked_.size();
  while (proven > 0 && !stacked_[proven - 1].green) --proven;
  for (size_t index = 0; index < proven; ++index) abort(stacked_[index]);
  if (proven > 0 && moving_ == 0) move(proven);

  size_t red = proven;
  while (red < stacked_.size() && stacked_[red].reds == 0) ++red;
  if (red < stacked_.size()) return bisect(proven, red);

  stack();
  // Stacking is quick and a gate is not, so a batch waits for one round of it.
  if (proven == stacked_.size() || stacked_.back().gating || (stacking_ && !just_stacked)) return;
  const bool ahead = any_gating(proven, stacked_.size());
  if (!ahead || spare_slot) gate(stacked_.back(), ahead);
}

// The culprit is among the entries from `proven` to `red`.
void MergeQueue::bisect(size_t proven, size_t red) {
  for (size_t index = red + 1; index < stacked_.size(); ++index) abort(stacked_[index]);
  if (any_gating(proven, red + 1)) return;
  if (proven < red) return gate(stacked_[proven + ((red - proven + 1) / 2) - 1], false);
  if (stacked_[red].reds < 2) return gate(stacked_[red], false);  // To rule out a flake.
  if (moving_ > 0) return;                                        // It is guilty only if those land.

  const Entry culprit = stacked_.front();
  unstack_from(0);
  answer_waiting(culprit.task, {LandingOutcome::red, base_, culprit.output});
  stack();
}

void MergeQueue::move(size_t count) {
  moving_ = count;
  queue::Move move{base_, {}, {}};
  for (size_t index = 0; index < count; ++index) {
    move.tasks.push_back(stacked_[index].task);
    move.commits.push_back(stacked_[index].commit);
  }
  effects_.emplace_back(std::move(move));
}

void MergeQueue::stack() {
  if (stacking_) return;
  queue::Stack stack{epoch_, {}, {}};
  if (!stacked_.empty()) stack.onto = stacked_.back().commit;
  for (Entry& entry : waiting_) {
    entry.deferred = entry.deferred && !stacked_.empty();
    if (!entry.deferred) stack.tasks.push_back(entry.task);
  }
  stacking_ = !stack.tasks.empty();
  if (stacking_) effects_.emplace_back(std::move(stack));
}

void MergeQueue::gate(Entry& entry, bool speculative) {
  entry.gating = true;
  effects_.emplace_back(queue::Gate{entry.commit, entry.task, speculative});
}

void MergeQueue::abort(Entry& entry) {
  if (std::exchange(entry.gating, false)) effects_.emplace_back(queue::Abort{entry.commit});
}

void MergeQueue::unstack_from(size_t index) {
  ++epoch_;
  while (stacked_.size() > index) {
    abort(stacked_.back());
    waiting_.push_front({stacked_.back().task});
    stacked_.pop_back();
  }
}

void MergeQueue::answer_waiting(const std::string& task, Landing landing) {
  if (std::erase_if(waiting_, [&](const Entry& entry) { return entry.task == task; }) > 0) {
    effects_.emplace_back(queue::Answer{task, std::move(landing)});
  }
}

bool MergeQueue::any_gating(size_t from, size_t to) const {
  for (size_t index = from; index < to; ++index) {
    if (stacked_[index].gating) return true;
  }
  return false;
}

}  // namespace orcr::repo
