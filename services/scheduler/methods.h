// The scheduler's methods.
#pragma once

#include "common/service/slow_reads.h"
#include "services/scheduler/clock.h"

namespace orcr::scheduler {

struct Parts {
  Service& service;
  Ledger& ledger;
  Runner& runner;
  Clock& clock;
  SlowReads& slow_reads;
};

void offer_loops(Parts parts);
void offer_runs(Parts parts);
void offer_logs(Parts parts);

// Calls `then` unless the caller is a read-only agent, for whom a loop would be a way round its permissions.
void unless_read_only(Service& service, const std::optional<std::string>& caller_id,
                      const std::function<void(const Status&)>& then);

}  // namespace orcr::scheduler
