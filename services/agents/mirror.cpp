#include "services/agents/mirror.h"

namespace orcr::agents {

Signals signals_of_sighting(AgentStatus seen, const Turn& turn, const Session& session) {
  using enum AgentStatus;
  Signals signals;
  if (session.pulse_folder.empty()) {
    // Never Pulse::idle, which would end a turn that the transcript says is open.
    const Pulse otherwise = seen == idle ? Pulse::unknown : Pulse::busy;
    signals.push_back({.kind = Signal::Kind::pulse, .pulse = seen == blocked ? Pulse::waiting : otherwise});
  }
  if (!session.transcript.empty()) return signals;
  if (seen == working && !turn.open) signals.push_back({Signal::Kind::accepted});
  if (seen == idle && turn.open) signals.push_back({Signal::Kind::finished});
  return signals;
}

AgentStatus mirrored_status(AgentStatus seen, const Turn& turn) {
  using enum AgentStatus;
  const bool is_interrupted = turn.block && turn.block->by == BlockedBy::interrupt;  // By its own user.
  if (turn.status() != idle && !(turn.status() == blocked && is_interrupted)) return turn.status();
  if (turn.pulse != Pulse::busy && turn.pulse != Pulse::waiting) return idle;
  return seen == unknown ? unknown : working;
}

}  // namespace orcr::agents
