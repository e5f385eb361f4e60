// Sleeps until the next loop is due, and fires it.
#pragma once

#include "services/scheduler/runner.h"

namespace orcr::scheduler {

class Clock {
 public:
  // Drops the fires that were missed while the server was down.
  Clock(Service& service, Ledger& ledger, Runner& runner);

  // After any change to when loops are due.
  void rewind();

 private:
  void fire(LoopInfo loop);
  void move_on(LoopInfo& loop, LoopEnding if_once);

  Service& service_;
  Ledger& ledger_;
  Runner& runner_;
  Watch alarm_;
};

// Sets `next_fire_at` of a cron loop to its first time after now.
void schedule_next(LoopInfo& loop);

}  // namespace orcr::scheduler
