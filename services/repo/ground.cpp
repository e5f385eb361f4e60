#include "services/repo/ground.h"

#include "common/git/project.h"
#include "common/os/resources.h"

namespace orcr::repo {

Status require_ground(const Project& project, const Path& pool) {
  ORCR_CHECK(os::require_room(ORCR_TRY(git::checkout_of(project)).common_dir));
  return os::require_room(pool);
}

}  // namespace orcr::repo
