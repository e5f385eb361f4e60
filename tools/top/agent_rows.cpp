// The agents page: those that are blocked, then the tree of paths.
#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "common/protocol/agent_path.h"
#include "tools/top/rows.h"

namespace orcr::top {
namespace {

struct Node {
  Row row;  // Of an agent, a loop or a run. A folder's has no status.
  std::string label;
  std::vector<Node*> children;
  int agents = 0;  // This and the next: at and beneath it.
  int64_t tokens = 0;
};

Row loop_row(const LoopInfo& loop) {
  const bool active = loop.status == LoopStatus::active;
  return {.name = loop.name,
          .status = active ? "loop" : "loop paused",
          .tone = active ? Tone::accent : Tone::faint,
          .note = loop.cadence_text,
          .loop = &loop};
}

Row loop_row(const LoopRun& run, const LoopInfo& loop) {
  return {.name = run.path,
          .status = std::string(name_of(run.status)),
          .tone = Tone::good,
          .since = run.started_at.value_or(run.created_at),
          .note = fmt::format("{} run", name_of(run.kind)),
          .loop = &loop};
}

class Tree {
 public:
  [[nodiscard]] bool has(const std::string& path) const { return nodes_.contains(path); }

  void add(Row row) {
    const std::string path = row.name;
    const Agent* agent = row.agent;
    if (agent != nullptr && agent->parent_path) {
      // An agent's children are its siblings by path, so they are moved beneath it.
      const auto parent = nodes_.find(*agent->parent_path);
      const Agent* holder = parent == nodes_.end() ? nullptr : parent->second.row.agent;
      const bool is_sibling = agent_path::parent_of(*agent->parent_path) == agent_path::parent_of(path);
      if (holder != nullptr && holder->uuid == agent->parent_id && is_sibling && !has(path)) {
        attach(path, parent->second, "↳ ");
      } else if (row.note.empty()) {
        row.note = "from " + *agent->parent_path;
      }
    }
    at(path).row = std::move(row);
  }

  void list(const View& view, Rows& rows) {
    Node& root = at("");
    sum_up(root);
    for (Node* child : root.children) list(*child, "", "", "", view, rows);
  }

 private:
  Node& at(const std::string& path) {
    if (has(path) || path.empty()) return nodes_[path];
    return attach(path, at(std::string(agent_path::parent_of(path))), "");
  }

  Node& attach(const std::string& path, Node& parent, const std::string& mark) {
    Node& node = *parent.children.emplace_back(&nodes_[path]);
    node.row.name = path;
    node.label = mark + path.substr(path.rfind('/') + 1);
    return node;
  }

  static void sum_up(Node& node) {
    std::ranges::sort(node.children, [](const Node* left, const Node* right) {
      return strverscmp(left->row.name.c_str(), right->row.name.c_str()) < 0;
    });
    node.agents = node.row.agent != nullptr ? 1 : 0;
    node.tokens = node.row.tokens;
    for (Node* child : node.children) {
      sum_up(*child);
      node.agents += child->agents;
      node.tokens += child->tokens;
    }
  }

  static void list(Node& node, const std::string& lead, const std::string& indent, const std::string& parent,
                   const View& view, Rows& rows) {
    const bool is_folder = node.row.status.empty();
    if (is_folder && node.children.size() == 1) {
      Node& only = *node.children.front();
      only.label.insert(0, node.label + "/");
      return list(only, lead, indent, parent, view, rows);
    }
    const std::string key = node.row.agent != nullptr ? node.row.agent->uuid : "/" + node.row.name;
    const bool folded = view.filter.empty() && view.folded.contains(key) && !node.children.empty();
    Row& row = rows.emplace_back(std::move(node.row));
    row.key = key;
    row.lead = lead;
    row.name =
        node.label + (is_folder ? "/" : "") + (folded ? fmt::format(" [+{}]", node.children.size()) : "");
    row.parent = parent;
    row.folds = !node.children.empty();
    if (is_folder) {
      row.status = counted(node.agents, "agent");
      row.tone = Tone::faint;
      row.tokens = node.tokens;
    }
    if (folded) return;
    for (Node* child : node.children) {
      const bool last = child == node.children.back();
      list(*child, indent + (last ? "└─" : "├─"), indent + (last ? "  " : "│ "), key, view, rows);
    }
  }

  std::unordered_map<std::string, Node> nodes_;
};

void add_loops(const World& world, const View& view, Tree& tree) {
  for (const LoopInfo& loop : world.loops) {
    const auto add = [&](Row row) {
      if (tree.has(row.name) || (view.all_loops && passes(row, view))) tree.add(std::move(row));
    };
    for (const LoopRun& run : loop.runs) add(loop_row(run, loop));
    add(loop_row(loop));
  }
}

}  // namespace

Tone tone_of(AgentStatus status) {
  switch (status) {
    case AgentStatus::working: return Tone::good;
    case AgentStatus::starting: return Tone::accent;
    case AgentStatus::idle: return Tone::plain;
    case AgentStatus::blocked: return Tone::warning;
    case AgentStatus::lost: return Tone::bad;
    default: return Tone::faint;
  }
}

Row row_of(const Agent& agent) {
  Row row{.key = agent.uuid,
          .name = agent.path,
          .status = std::string(name_of(agent.status)),
          .tone = tone_of(agent.status),
          .who = agent.agent.value_or(""),
          .tokens = agent.tokens.input + agent.tokens.output,
          .context = agent.context_percent,
          .since = agent.last_status_change_at,
          .agent = &agent};
  if (agent.blocked_detail) row.note = first_line(*agent.blocked_detail);
  if (agent.queue_position) row.note = fmt::format("number {} in the queue", *agent.queue_position);
  return row;
}

Rows agent_rows(const World& world, const View& view) {
  std::set<std::string_view> loop_names;
  for (const LoopInfo& loop : world.loops) loop_names.insert(loop.name);
  std::vector<const Agent*> oldest_first;
  for (const Agent& agent : world.agents) {
    if (!view.only_loops || loop_names.contains(agent_path::first_segment(agent.path)))
      oldest_first.push_back(&agent);
  }
  std::ranges::sort(oldest_first, {}, &Agent::created_at);

  Rows rows;
  Tree tree;
  for (const Agent* agent : oldest_first) {
    Row row = row_of(*agent);
    if (!passes(row, view)) continue;
    if (agent->status == AgentStatus::blocked) rows.emplace_back(row).key += "!";
    tree.add(std::move(row));
  }
  if (!rows.empty()) {
    std::ranges::stable_sort(rows, {}, &Row::since);
    rows.insert(rows.begin(), heading("NEEDS YOU", Tone::warning));
    rows.push_back(heading("ALL"));
  }
  add_loops(world, view, tree);
  tree.list(view, rows);
  return rows;
}

}  // namespace orcr::top
