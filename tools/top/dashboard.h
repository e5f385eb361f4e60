// The loop that joins the server, the view and the terminal.
#pragma once

#include "tools/top/feed.h"
#include "tools/top/terminal.h"

namespace orcr::top {

class Dashboard {
 public:
  Dashboard(const Home& home, Terminal& terminal, std::optional<Project> project, AgentLs agents, View view);

  void leave_after(const std::string& run);
  void run();

 private:
  void refresh_rows();
  void perform(const Deed& deed);
  void attach(const Attach& wish);
  void say(std::string text, Tone tone);

  Terminal& terminal_;
  World world_;
  View view_;
  Rows rows_;
  Link link_;
  Feed feed_;
  int64_t notice_until_ = 0;
  bool over_ = false;
};

}  // namespace orcr::top
