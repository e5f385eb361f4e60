// Lets a few pieces of work run at a time. The rest wait, in order of arrival.
#pragma once

#include <deque>

#include "common/service/loop.h"

namespace orcr {

class Turns {
 public:
  // It calls `end` once it is over, which may be at once.
  using Work = std::function<void(const Action& end)>;

  // Work that takes over `longest` goes on, but keeps no other waiting.
  Turns(Loop& loop, unsigned at_once, std::optional<Duration> longest = {})
      : loop_(&loop), free_(at_once), longest_(longest) {}

  void take(Work work);

 private:
  void begin_waiting();
  Action new_turn();

  Loop* loop_;
  unsigned free_;
  std::optional<Duration> longest_;
  std::deque<Work> waiting_;
  bool beginning_ = false;  // Keeps the stack flat when work ends at once.
};

}  // namespace orcr
