// A control-mode client of orcr's private tmux server. It starts both when they are first needed.
#pragma once

#include <deque>

#include "common/os/home.h"
#include "common/service/loop.h"
#include "services/tmux/control_text.h"

namespace orcr::tmux {

class Control {
 public:
  // A command that tmux refuses is `server_error`/`tmux_refused`; one that it did not live to answer,
  // `tmux_gone`.
  using Then = std::function<void(const Result<Strings>& lines)>;

  Control(Loop& loop, const Home& home) : loop_(loop), folder_(home.run()) {}

  // Commands run in the order given.
  void run(const Strings& command, Then then = {});
  // Calls back with the server's pid, which with a pane's number names that pane for ever.
  void with_server(std::function<void(const Result<std::string>& pid)> then);

  // The socket is given relative to this folder, since its full path may be too long for an address.
  [[nodiscard]] const Path& folder() const { return folder_; }
  static Result<Strings> client_command();

 private:
  Status start_client(const Strings& arguments, std::map<int, int> fds, Action on_exit);
  Status approach();
  Status connect();
  void read_replies();
  void write_commands();
  void disconnect(const Error& why);
  void nudge_later();

  Loop& loop_;
  Path folder_;
  os::ProcessId client_;
  os::Fd commands_;
  os::Fd replies_;
  os::Fd lifeline_;
  Watch readable_;
  Watch writable_;
  Watch nudge_;
  ReplyParser parser_;
  std::string unsent_;
  bool started_ = false;
  std::deque<Then> waiting_;
  std::optional<std::string> server_pid_;
};

}  // namespace orcr::tmux
