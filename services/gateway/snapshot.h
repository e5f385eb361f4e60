// Every agent and loop that has not ended, and the point in the journal from which to follow them.
#pragma once

#include "common/protocol/api.h"
#include "common/service/service.h"

namespace orcr::gateway {

// The journal's head is read first, so whatever the snapshot lacks comes after it.
inline void take_snapshot(Service& service, const std::function<void(const Result<Snapshot>&)>& then) {
  const CallOptions briefly{.patient = false};
  service.call(
      JournalRead{},
      [=, &service](const Result<JournalPage>& page) {
        if (!page) return then(page.error());
        service.call(
            AgentLs{},
            [=, &service](const Result<AgentList>& agents) {
              if (!agents) return then(agents.error());
              service.call(
                  LoopLs{},
                  [=](const Result<LoopList>& loops) {
                    if (!loops) return then(loops.error());
                    Snapshot snapshot{page->head, agents->agents, {}, loops->loops};
                    std::map<int, QueueEntry> queue;
                    for (const Agent& agent : snapshot.agents) {
                      if (agent.queue_position)
                        queue[*agent.queue_position] = {agent.uuid, agent.path, agent.agent.value_or("")};
                    }
                    for (const auto& [position, entry] : queue) snapshot.queue.push_back(entry);
                    then(snapshot);
                  },
                  briefly);
            },
            briefly);
      },
      briefly);
}

}  // namespace orcr::gateway
