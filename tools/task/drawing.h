// Tasks and their edges, drawn. Edges to tasks that are not given are left out.
#pragma once

#include "common/protocol/tasks.h"

namespace orcr::task_tool {

ORCR_ENUM(GraphFormat, tree, dot, mermaid);

std::string draw(const std::vector<Task>& tasks, GraphFormat format);

}  // namespace orcr::task_tool
