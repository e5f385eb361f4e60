// Finding the rollout of a Codex that orcr did not start.
#pragma once

#include "services/agents/providers/provider.h"

namespace orcr::agents {

// On its own, Codex holds its rollout open. By default a server that it shares with others does, and then
// only a prompt that orcr has sent tells whose rollout is whose.
void locate_rollout(const Provider& codex, const Stranger& agent, Session& session);

}  // namespace orcr::agents
