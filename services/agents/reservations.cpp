#include "services/agents/reservations.h"

#include <algorithm>

#include "common/protocol/agent_path.h"

namespace orcr::agents {

void keep_reservation(Store& store, const AgentReserve& reservation) {
  store.write([&] {
    store.db().run("DELETE FROM reservations WHERE name = ?", {reservation.name});
    if (reservation.reserved || !reservation.stopping.empty()) {
      store.db().run("INSERT INTO reservations VALUES (?, ?)", {reservation.name, wire::pack(reservation)});
    }
  });
}

Result<bool> check_reservation(Store& store, const std::string& path, const std::string& caller_scope) {
  const auto segments = split(path, '/');
  const auto loop =
      store.db().one<AgentReserve>("SELECT record FROM reservations WHERE name = ?", {segments.front()});
  if (!loop) return false;
  const auto is_among = [&](const Strings& runs) {
    return segments.size() > 2 && std::ranges::find(runs, segments[1]) != runs.end();
  };
  if (loop->reserved && agent_path::first_segment(caller_scope) != loop->name) {
    return invalid_request("reserved_name",
                           loop->name + " is the name of a loop; start the path with another")
        .with("name", loop->name);
  }
  if (is_among(loop->stopping) || (loop->reserved && !is_among(loop->running))) {
    return state_conflict(
        "run_stopping",
        path + " is not beneath a run that is running, so no agent can start there; see: orcr loop run ls " +
            loop->name);
  }
  return loop->reserved;
}

}  // namespace orcr::agents
