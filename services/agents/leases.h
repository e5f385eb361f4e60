// agent.attach.*: while someone holds a lease, the agent is neither parked nor reaped.
#pragma once

#include "services/agents/desk.h"

namespace orcr::agents {

class Leases {
 public:
  // Those from before a restart get a full term in which to be renewed.
  explicit Leases(Desk desk);

  [[nodiscard]] bool is_held(const std::string& uuid) const;

 private:
  struct Lease {
    std::string uuid;
    Watch expiry;
  };

  Status prepare(const AttachPrepare& request, const Reply<AttachLease>& reply);
  void renew(const std::string& id, const std::string& uuid);
  bool release(const std::string& id, std::optional<std::string> reason);

  Desk desk_;
  std::map<std::string, Lease> leases_;
};

void offer_ending(Desk desk, const Leases& leases);  // kill, and what the reaper asks

}  // namespace orcr::agents
