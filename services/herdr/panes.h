// The `terminal.*` methods on herdr. Each pane has a tab to itself.
#pragma once

#include "common/service/service.h"
#include "services/herdr/session.h"

namespace orcr::herdr {

class Panes {
 public:
  // Offers the methods.
  Panes(Service& service, Sessions& sessions);

 private:
  // For a request about one pane: act(session, pane, request) runs on that session's thread.
  template <class Request, class Act>
  void offer(Act act);

  // The rest runs on a session's thread.
  Status connect(Session& session);
  Status close_restored_shells();
  Result<Pane> spawn(const TerminalSpawn& request);
  Result<std::optional<PaneRecord>> already_running(const TerminalSpawn& request);
  Result<std::string> lobby();
  [[nodiscard]] Result<Path> program() const;
  [[nodiscard]] Result<AttachCommand> attach(const Session& session, const PaneRecord& pane,
                                             bool takeover) const;

  Service& service_;
  Sessions& sessions_;
  Session& own_;
};

}  // namespace orcr::herdr
