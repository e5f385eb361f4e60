// What a check's job printed, and what its end amounts to.
#pragma once

#include "common/os/job.h"
#include "common/protocol/repo.h"

namespace orcr::repo {

Path output_file(const os::Job& job);
bool is_flooding(const os::Job& job);

CheckResult judge(const os::Job& job, const os::JobState& state, Duration timeout);

}  // namespace orcr::repo
