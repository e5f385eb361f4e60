#include "tools/task/drawing.h"

#include <fmt/format.h>

#include <unordered_map>

#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

constexpr size_t kDeepestBranch = 24;

struct Edge {
  size_t from;
  size_t to;
  bool is_dependency;  // Otherwise `to` is a child.
};

// Those to children first.
std::vector<Edge> edges_among(const std::vector<Task>& tasks) {
  std::unordered_map<std::string_view, size_t> places;
  for (size_t place = 0; place < tasks.size(); ++place) places[tasks[place].id] = place;
  std::vector<Edge> edges;
  for (size_t place = 0; place < tasks.size(); ++place) {
    const auto parent = places.find(tasks[place].parent.value_or(""));
    if (parent != places.end()) edges.push_back({parent->second, place, false});
  }
  for (size_t place = 0; place < tasks.size(); ++place) {
    for (const std::string& id : tasks[place].depends_on) {
      if (const auto other = places.find(id); other != places.end())
        edges.push_back({place, other->second, true});
    }
  }
  return edges;
}

std::string caption(const Task& task) {
  return escape_controls(fmt::format("{} [{}] {}", task.id, status_word(task), task.title));
}

// Each task is unfolded once: beneath its parent, or else where it first appears.
class Tree {
 public:
  explicit Tree(const std::vector<Task>& tasks) : tasks_(&tasks), nodes_(tasks.size()) {
    for (const Edge& edge : edges_among(tasks)) {
      nodes_[edge.from].edges.push_back(edge);
      nodes_[edge.to].is_reached = true;
      if (!edge.is_dependency) nodes_[edge.to].has_parent = true;
    }
  }

  std::string draw() {
    for (size_t place = 0; place < nodes_.size(); ++place) {
      if (!nodes_[place].is_reached) draw_root(place);
    }
    for (size_t place = 0; place < nodes_.size(); ++place) draw_root(place);
    return text_;
  }

 private:
  struct Node {
    std::vector<Edge> edges;
    bool is_reached = false;
    bool has_parent = false;
    bool is_unfolded = false;
  };

  // A long chain goes on as a new tree, and not off the edge of the screen.
  void draw_root(size_t root) {
    continued_ = {root};
    for (size_t next = 0; next < continued_.size();) {  // It grows as it is walked.
      const size_t place = continued_[next++];
      if (nodes_[place].is_unfolded) continue;
      text_ += caption((*tasks_)[place]) + '\n';
      unfold(place, "", 1);
    }
  }

  void unfold(size_t place, const std::string& indent, size_t depth) {
    nodes_[place].is_unfolded = true;
    for (const Edge& edge : nodes_[place].edges) {
      const Node& node = nodes_[edge.to];
      const bool is_last = &edge == &nodes_[place].edges.back();
      const bool is_elsewhere = node.is_unfolded || (edge.is_dependency && node.has_parent);
      const bool is_cut = !is_elsewhere && depth == kDeepestBranch && !node.edges.empty();
      text_ += fmt::format("{}{}{}{}{}\n", indent, is_last ? "└─ " : "├─ ",
                           edge.is_dependency ? "after " : "", caption((*tasks_)[edge.to]),
                           (is_elsewhere || is_cut) && !node.edges.empty() ? " …" : "");
      if (is_cut) continued_.push_back(edge.to);
      if (!is_elsewhere && !is_cut) unfold(edge.to, indent + (is_last ? "   " : "│  "), depth + 1);
    }
  }

  const std::vector<Task>* tasks_;
  std::vector<Node> nodes_;
  std::vector<size_t> continued_;
  std::string text_;
};

std::string dot_quoted(const std::string& text) {
  return '"' + replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "&", "&amp;") + '"';
}

std::string draw_dot(const std::vector<Task>& tasks) {
  std::string text = "digraph tasks {\n  rankdir=LR;\n  node [shape=box];\n";
  for (const Task& task : tasks)
    text += fmt::format("  {} [label={}];\n", dot_quoted(task.id), dot_quoted(caption(task)));
  for (const Edge& edge : edges_among(tasks)) {
    text += fmt::format("  {} -> {}{};\n", dot_quoted(tasks[edge.from].id), dot_quoted(tasks[edge.to].id),
                        edge.is_dependency ? "" : " [style=dashed]");
  }
  return text + "}\n";
}

std::string mermaid_escaped(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    const bool is_special = std::string_view("\"#&<>`%\\").find(letter) != std::string_view::npos;
    escaped += is_special ? fmt::format("#{:d};", letter) : std::string(1, letter);
  }
  return escaped;
}

std::string draw_mermaid(const std::vector<Task>& tasks) {
  std::string text = "graph LR\n";
  for (size_t place = 0; place < tasks.size(); ++place) {
    text += fmt::format("  t{}[\"{}\"]\n", place, mermaid_escaped(caption(tasks[place])));
  }
  for (const Edge& edge : edges_among(tasks)) {
    text += fmt::format("  t{} {} t{}\n", edge.from, edge.is_dependency ? "-->" : "-.->", edge.to);
  }
  return text;
}

}  // namespace

std::string draw(const std::vector<Task>& tasks, GraphFormat format) {
  if (format == GraphFormat::tree) return Tree(tasks).draw();
  return format == GraphFormat::dot ? draw_dot(tasks) : draw_mermaid(tasks);
}

}  // namespace orcr::task_tool
