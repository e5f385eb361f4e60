// terminal.strangers: the agents in the user's other herdr sessions.
#pragma once

#include "common/service/service.h"
#include "services/herdr/session.h"

namespace orcr::herdr {

// It does nothing without herdr, and only watches folders while no other session runs. One that runs is
// asked each second: herdr would itself poll ten times as often for a subscriber, and for each pane.
class Lookout {
 public:
  Lookout(Service& service, Sessions& sessions);

 private:
  struct Post {
    Watch folder;
    Watch next_look;
    bool is_looking = false;
    bool deserves_retry = false;
    std::optional<std::vector<Stranger>> agents;  // Unset until the first look is over.
  };
  struct Caller {
    TerminalStrangers request;
    Reply<StrangerList> reply;
  };

  void find_sessions();
  void look(const std::string& name);
  void answer_callers();

  Service& service_;
  Sessions& sessions_;
  Watch sessions_folder_;
  std::map<std::string, Post> posts_;
  std::vector<Caller> callers_;
};

}  // namespace orcr::herdr
