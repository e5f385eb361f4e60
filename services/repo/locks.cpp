#include "services/repo/locks.h"

#include "common/os/folder.h"
#include "common/service/log.h"

namespace orcr::repo {
namespace {

constexpr Duration kPassingLock = seconds(1);
constexpr Duration kStaleLock = seconds(5);

}  // namespace

bool stays_locked(const Path& lock) { return !os::await_removal(lock, kPassingLock); }

void break_if_stale(const Path& lock) {
  if (os::await_removal(lock, kStaleLock)) return;
  log::warning("removing the stale lock {}", lock.string());
  os::remove_tree(lock);
}

}  // namespace orcr::repo
