// Restoring. Both ways are slow, and need the store to themselves.
#pragma once

#include "services/tasks/archive.h"
#include "services/tasks/changes.h"

namespace orcr::tasks {

// Opens a connection of this thread's own, and commits what `work` did if it succeeds.
Status with_own_connection(const Path& file, const Archive* log_to,
                           const std::function<Status(TaskStore&)>& work);

// In a sound store: takes one project back to a backup, and leaves the others as they are.
Result<Restoration> rewind_project(const Archive& archive, const TaskRestore& request);

// Beside a damaged store: builds a new one from the newest sound backup and the changes logged since. It
// holds the reply to this request, for the service to give once it has started again.
Result<Restoration> rebuild(const Archive& archive, const TaskRestore& request,
                            const std::string& request_id);
// Saves the damaged store, and puts the rebuilt one in its place. Connections to the old one must never be
// used or closed again.
Status install_rebuilt(const Archive& archive, const Restoration& rebuilt);

}  // namespace orcr::tasks
