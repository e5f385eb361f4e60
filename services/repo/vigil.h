// Waiting for the user: for a commit on the target, or for their working tree to get out of a landing's way.
#pragma once

#include "common/protocol/repo.h"
#include "common/service/reply.h"

namespace orcr::repo {

// Looks again whenever a folder that matters changes, until it can answer or the caller leaves.
void keep_vigil(Loop& loop, const RepoAwait& request, const Reply<Done>& reply);

}  // namespace orcr::repo
