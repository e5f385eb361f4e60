// How a Python project's tests are installed and run.
#pragma once

#include "tools/init/detect.h"

namespace orcr::init_tool {

Proposal python_with_uv();
Proposal python_with_pip(const Path& root);

}  // namespace orcr::init_tool
