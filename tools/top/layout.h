// Puts the screen together.
#pragma once

#include "tools/top/rows.h"

namespace orcr::top {

// Exactly `size`, and free of control characters. It scrolls the view to keep the selection in sight.
Picture compose(const World& world, const Rows& rows, View& view, Size size, Timestamp time);

}  // namespace orcr::top
