// The `terminal.*` methods on tmux. Each pane has a session to itself, named after its workspace.
#pragma once

#include "common/protocol/terminal.h"
#include "common/service/reply.h"
#include "services/tmux/control.h"

namespace orcr::tmux {

class Panes {
 public:
  explicit Panes(Control& control) : control_(control) {}

  void spawn(const TerminalSpawn& request, const Reply<Pane>& reply, int tries_left = 8);
  void write(const TerminalWrite& request, const Reply<Done>& reply);
  void read(const TerminalRead& request, const Reply<PaneText>& reply);
  void move(const TerminalMove& request, const Reply<Pane>& reply);
  void label(const TerminalLabel& request, const Reply<Done>& reply);
  void mark(const TerminalMark& request, const Reply<Done>& reply);
  void close(const TerminalClose& request, const Reply<Done>& reply);
  void attach(const TerminalAttach& request, const Reply<AttachCommand>& reply);

 private:
  void open_window(const TerminalSpawn& request, const Reply<Pane>& reply, int tries_left);
  void run_on(const std::string& terminal_id, const Strings& command, const Strings& arguments,
              const Reply<Done>& reply);
  // Calls `use` with tmux's own name for the pane, if it belongs to the server that now runs.
  template <class Response>
  void with_pane(const std::string& terminal_id, const Reply<Response>& reply,
                 std::function<void(const std::string&)> use);

  Control& control_;
};

}  // namespace orcr::tmux
