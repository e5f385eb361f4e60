// What all of a task's work in git rests on: its repository, and disks with room.
#pragma once

#include "services/repo/lanes.h"

namespace orcr::repo {

// An outage, if any of that is missing. `pool` is the folder of the project's worktrees.
Status require_ground(const Project& project, const Path& pool);

// Does work(Then<T>) on firm ground only. If that gives way meanwhile, whatever the work reports is in doubt,
// and the outage is the answer.
template <class T, class Work>
void on_firm_ground(const Project& project, const Path& pool, const Then<T>& done, const Work& work) {
  if (const Status firm = require_ground(project, pool); !firm) return done(firm.error());
  work(Then<T>([project, pool, done](Result<T> result) {
    const Status firm = require_ground(project, pool);
    done(firm ? std::move(result) : Result<T>(firm.error()));
  }));
}

}  // namespace orcr::repo
