// What is shown beside the list, about the selected row.
#pragma once

#include "tools/top/rows.h"

namespace orcr::top {

struct Panel {
  std::string title;
  std::vector<Line> facts;  // They stay while the body scrolls.
  std::vector<Line> body;
  bool shows_end = false;
};

Subject subject_of(const Row* row);
Panel panel_of(const World& world, const View& view, const Row* row, int width);
Panel help_panel();
// With a `task_width` of 0, the task is left out.
Line line_of(const swarm_tool::LogLine& entry, int task_width);

}  // namespace orcr::top
