// Finding tasks by their text.
#pragma once

#include "services/tasks/backlog.h"

namespace orcr::tasks {

// The tasks that hold every word, in any letter case and also as a part of a longer word, somewhere in their
// id, title, description, acceptance, notes or labels.
Keys search(const Backlog& backlog, std::string_view words);

}  // namespace orcr::tasks
