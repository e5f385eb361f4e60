// The lines above and below the list.
#pragma once

#include "tools/top/rows.h"

namespace orcr::top {

std::vector<Line> header_of(const World& world, const View& view, int width, Timestamp time);
// The prompt, the notice, or the keys that apply.
Line footer_of(const World& world, const View& view, const Row* row, int width);

}  // namespace orcr::top
