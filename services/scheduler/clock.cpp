#include "services/scheduler/clock.h"

#include <algorithm>

#include "services/scheduler/cron.h"

namespace orcr::scheduler {
namespace {

// A restart of the service alone takes far less, and misses nothing.
constexpr Duration kStillOnTime = millis(500);

}  // namespace

void schedule_next(LoopInfo& loop) {
  // Never before the last fire, or a clock that is set back would repeat it.
  if (const auto cron = parse_cron(loop.cadence))
    loop.next_fire_at = next_fire(*cron, loop.tz, std::max(now(), loop.last_fire_at.value_or(0)));
}

Clock::Clock(Service& service, Ledger& ledger, Runner& runner)
    : service_(service), ledger_(ledger), runner_(runner) {
  for (auto loop = ledger.next_due(); loop && loop->next_fire_at < now() - kStillOnTime.ms;
       loop = ledger.next_due()) {
    ledger.note(loop->uuid, "", loop->uuid,
                LoopSkipped{loop->uuid, loop->next_fire_at.value_or(0), loop->name, "missed_while_down"});
    move_on(*loop, LoopEnding::missed);
  }
  rewind();
}

void Clock::rewind() {
  const auto next = ledger_.next_due();
  alarm_ = !next ? Watch() : service_.loop().at(next->next_fire_at.value_or(0), [this] {
    // A few at a time, so that the first of a thousand need not wait for the last.
    auto loop = ledger_.next_due();
    for (int fired = 0; fired < 8 && loop && loop->next_fire_at <= now(); ++fired, loop = ledger_.next_due())
      fire(*loop);
    rewind();
  });
}

void Clock::fire(LoopInfo loop) {
  const Timestamp due = loop.next_fire_at.value_or(0);
  const std::vector<StoredRun> open = ledger_.open_runs(loop.uuid);
  const auto waiting = std::ranges::find_if(open, [](const StoredRun& each) {
    return each.run.status == LoopRunStatus::pending && each.run.kind == LoopRunKind::scheduled;
  });
  const bool has_room = std::ssize(open) < loop.max_concurrency;
  if (!has_room && loop.overlap == Overlap::skip) {
    ledger_.note(loop.uuid, "", loop.uuid, LoopSkipped{loop.uuid, due});
  } else if (waiting != open.end()) {
    ledger_.note(loop.uuid, waiting->run.run_id, loop.uuid,
                 LoopCoalesced{loop.uuid, waiting->run.run_id, due});
  } else {
    runner_.add(loop, LoopRunKind::scheduled, due, has_room);
  }
  loop.last_fire_at = due;
  move_on(loop, LoopEnding::fired);
}

void Clock::move_on(LoopInfo& loop, LoopEnding if_once) {
  loop.next_fire_at.reset();
  if (loop.cadence_kind == CadenceKind::cron) {
    schedule_next(loop);
    return ledger_.save(loop);
  }
  loop.status = LoopStatus::ended;
  loop.ended_reason = if_once;
  ledger_.save(loop);
  ledger_.note(loop.uuid, "", loop.uuid, LoopEnded{{loop.uuid, loop.status, if_once}});
  runner_.share_reservation(loop.name);
}

}  // namespace orcr::scheduler
