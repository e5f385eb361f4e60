// Running a job from a service, without a terminal.
#pragma once

#include "common/os/job.h"
#include "common/service/loop.h"

namespace orcr {

// Starts the job if it is prepared and not yet started; else picks it up where it is. Calls `done` once its
// whole process tree is gone. The state has no `exit` if the job never started or its shim was killed.
// Dropping the Watch leaves the job running.
Watch run_job(Loop& loop, const os::Job& job, std::function<void(const os::JobState&)> done);

}  // namespace orcr
