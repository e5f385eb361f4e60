// What the dashboard knows of the server, and what the person has made of it.
#pragma once

#include <deque>
#include <functional>
#include <set>

#include "common/protocol/agents.h"
#include "common/protocol/loops.h"
#include "tools/swarm/run.h"
#include "tools/top/picture.h"

namespace orcr::top {

// Text that is fetched for the panel: an agent's screen, or a held change.
struct Subject {
  std::string agent = {};  // A uuid.
  std::string held_task = {};
  bool moving = false;  // It changes without an event.
  bool operator==(const Subject&) const = default;
  [[nodiscard]] const std::string& id() const { return agent.empty() ? held_task : agent; }
};

struct World {
  std::optional<Project> project;  // Of the current folder.
  bool loaded = false;
  bool online = true;
  std::string trouble;  // Why some of it could not be read.

  std::vector<Agent> agents;
  std::vector<LoopInfo> loops;
  SwarmReport swarm;
  Timestamp swarm_at = 0;
  TaskCounts backlog;       // Within the swarm's scope.
  std::vector<Task> ready;  // The first few.
  std::deque<swarm_tool::LogLine> log;

  std::string detail_id;  // Of the Subject that `detail` is for.
  std::string detail;
};

// A request to the server, and what to say of it.
struct Order {
  Method method;
  wire::Raw body;
  std::string done;
};

// A question on the last line.
struct Prompt {
  enum class Kind : uint8_t { filter, text, yes_or_no };
  Kind kind;
  std::string label;
  // Given the text, or "y" or "n".
  std::function<std::optional<Order>(const std::string& answer)> decide = {};
  // The agent whose dialog this answers, and that dialog. It must never answer the next one.
  std::optional<std::pair<std::string, std::string>> dialog = {};
  std::string text = {};
};

enum class Page : uint8_t { agents, swarm };

struct View {
  Page page = Page::agents;
  bool only_loops = false;
  bool all_loops = true;  // Otherwise only those that have an agent to show.
  std::string filter;
  std::set<std::string> folded;

  std::string chosen;  // A row's key. Until there is one, the first row is selected.
  int index = 0;
  int scroll = 0;
  int page_rows = 1;
  int widest_name = 0;  // Of those seen, so that the columns stay put while the list scrolls.

  bool zoomed = false;  // The panel fills the screen.
  bool helping = false;
  std::optional<int> panel_scroll;  // Unset: its start, or for a screen its end.
  int panel_first = 0;              // The line that it last began with.

  std::optional<Prompt> prompt;
  bool pasting = false;
  Span notice;
};

}  // namespace orcr::top
