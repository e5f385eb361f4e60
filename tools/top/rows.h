// The list on each page. Rows point into the World, so they are made again whenever it changes.
#pragma once

#include "tools/top/world.h"

namespace orcr::top {

struct Row {
  std::string key;   // It stays the same while the row moves. A heading has none.
  std::string lead;  // The tree's lines.
  std::string name;
  std::string status;
  Tone tone = Tone::plain;
  std::string who;  // An agent's provider, or a task's attempt.
  int64_t tokens = 0;
  std::optional<int> context;
  Timestamp since = 0;
  std::string note;

  std::string parent;  // A key.
  bool folds = false;

  const Agent* agent = nullptr;
  const LoopInfo* loop = nullptr;
  const WorkView* work = nullptr;
  const Need* need = nullptr;
  std::string task;
};
using Rows = std::vector<Row>;

Rows agent_rows(const World& world, const View& view);
Rows swarm_rows(const World& world, const View& view);

inline Rows rows_of(const World& world, const View& view) {
  return view.page == Page::agents ? agent_rows(world, view) : swarm_rows(world, view);
}

// Null while there is nothing to select.
inline const Row* selected(const Rows& rows, const View& view) {
  const auto index = static_cast<size_t>(view.index);
  return index < rows.size() && !rows[index].key.empty() ? &rows[index] : nullptr;
}

inline Row heading(std::string name, Tone tone = Tone::faint) {
  return {.name = std::move(name), .tone = tone};
}

// Whether the row passes the view's filter.
inline bool passes(const Row& row, const View& view) {
  return view.filter.empty() ||
         contains(lowercase(join({row.name, row.status, row.who, row.note}, " ")), lowercase(view.filter));
}

Row row_of(const Agent& agent);
Tone tone_of(AgentStatus status);

}  // namespace orcr::top
