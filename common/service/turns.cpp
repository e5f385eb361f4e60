#include "common/service/turns.h"

namespace orcr {

void Turns::take(Work work) {
  waiting_.push_back(std::move(work));
  begin_waiting();
}

void Turns::begin_waiting() {
  if (std::exchange(beginning_, true)) return;
  while (free_ > 0 && !waiting_.empty()) {
    const Work next = std::move(waiting_.front());
    waiting_.pop_front();
    next(new_turn());
  }
  beginning_ = false;
}

Action Turns::new_turn() {
  --free_;
  const auto expiry = std::make_shared<std::optional<Watch>>(Watch());  // Unset once the turn has ended.
  Action end = [this, expiry] {
    if (!std::exchange(*expiry, std::nullopt)) return;
    ++free_;
    begin_waiting();
  };
  if (longest_) *expiry = loop_->after(*longest_, end);
  return end;
}

}  // namespace orcr
