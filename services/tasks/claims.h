// The requests of whoever works tasks off.
#pragma once

#include "services/tasks/changes.h"

namespace orcr::tasks {

Result<Claim> claim(TaskStore& store, const TaskClaim& request);
Result<Claims> claims_of(db::Database& db, const TaskClaims& request);
Result<OneTask> report(TaskStore& store, const TaskReport& request);
Result<OneTask> settle_epic(TaskStore& store, const TaskSettleEpic& request);

}  // namespace orcr::tasks
