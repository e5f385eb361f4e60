// What each terminal bridge offers. A request names its bridge, as several may run.
#pragma once

#include "common/os/process.h"
#include "common/protocol/agents.h"

namespace orcr {

struct Pane {
  std::string pane_id;      // For people. It may change when the pane moves.
  std::string terminal_id;  // For requests. It never comes to mean another pane.
  std::optional<std::string> session;
  ORCR_FIELDS(Pane, pane_id, terminal_id, session);
};

// A pane lasts as long as its command. Every request about one that has gone is `not_found`.
struct TerminalSpawn {
  static constexpr Method kMethod{"terminal.spawn", Effect::idempotent, "Run a command in a new pane."};
  using Response = Pane;
  Strings argv;  // Unique to this pane, and free of secrets.
  std::string workspace;
  std::string label;
  bool maybe_running = false;  // If a pane already runs this argv, answer with that one. A retry does so too.
  ORCR_FIELDS(TerminalSpawn, argv, workspace, label, maybe_running);
};

struct TerminalWrite {
  static constexpr Method kMethod{"terminal.write", Effect::idempotent,
                                  "Type a file's bytes into a pane, exactly."};
  using Response = Done;
  std::string terminal_id;
  std::string file;  // It is taken away before it is typed, so no retry can type it twice.
  ORCR_FIELDS(TerminalWrite, terminal_id, file);
};

struct PaneText {
  std::string text;
  ORCR_FIELDS(PaneText, text);
};

struct TerminalRead {
  static constexpr Method kMethod{"terminal.read", Effect::reads, "Read the text that a pane shows."};
  using Response = PaneText;
  std::string terminal_id;
  ORCR_FIELDS(TerminalRead, terminal_id);
};

struct TerminalMove {
  static constexpr Method kMethod{"terminal.move", Effect::idempotent, "Move a pane to a workspace."};
  using Response = Pane;
  std::string terminal_id;
  std::string workspace;
  ORCR_FIELDS(TerminalMove, terminal_id, workspace);
};

struct TerminalLabel {
  static constexpr Method kMethod{"terminal.label", Effect::idempotent, "Rename a pane."};
  using Response = Done;
  std::string terminal_id;
  std::string label;
  ORCR_FIELDS(TerminalLabel, terminal_id, label);
};

struct TerminalMark {
  static constexpr Method kMethod{"terminal.mark", Effect::idempotent,
                                  "Show an agent's status in the terminal's own interface."};
  using Response = Done;
  std::string terminal_id;
  std::string agent;  // The provider.
  AgentStatus status = AgentStatus::unknown;
  ORCR_FIELDS(TerminalMark, terminal_id, agent, status);
};

struct TerminalClose {
  static constexpr Method kMethod{"terminal.close", Effect::idempotent,
                                  "Close a pane, which hangs up its command."};
  using Response = Done;
  std::string terminal_id;
  ORCR_FIELDS(TerminalClose, terminal_id);
};

// An agent in one of the user's own sessions, as the terminal sees it.
struct Stranger {
  std::string terminal_id;  // Good only while this agent has the pane's keyboard.
  std::string pane_id;
  std::string session;
  std::string agent;
  AgentStatus status = AgentStatus::unknown;  // Or working, idle or blocked.
  std::string cwd;
  os::ProcessId process;  // The leader of its process group.
  ORCR_FIELDS(Stranger, terminal_id, pane_id, session, agent, status, cwd, process);
  bool operator==(const Stranger&) const = default;
};

struct StrangerList {
  std::vector<Stranger> agents;
  ORCR_FIELDS(StrangerList, agents);
};

struct TerminalStrangers {
  static constexpr Method kMethod{"terminal.strangers", Effect::reads,
                                  "List the agents in the user's own sessions.", Patience::waits};
  using Response = StrangerList;
  std::optional<std::vector<Stranger>> known;  // Answer only once the list is another.
  ORCR_FIELDS(TerminalStrangers, known);
};

struct AttachCommand {
  Strings command;
  ORCR_FIELDS(AttachCommand, command);
};

struct TerminalAttach {
  static constexpr Method kMethod{"terminal.attach", Effect::reads, "Give the command that shows a pane."};
  using Response = AttachCommand;
  std::string terminal_id;
  bool takeover = false;  // Let keystrokes through.
  ORCR_FIELDS(TerminalAttach, terminal_id, takeover);
};

}  // namespace orcr
