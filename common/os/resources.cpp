#include "common/os/resources.h"

#include <malloc.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <atomic>

namespace orcr::os {
namespace {

constexpr uint64_t kLeastFreeBytes = uint64_t{1} << 20;
constexpr uint64_t kLeastFreeInodes = 100;
constexpr rlim_t kLeastDescriptors = 128;
constexpr rlim_t kSpareDescriptors = 32;

struct Server {
  std::optional<rlimit> first_limit;
  std::atomic<bool> watching = false;
};

Server& server() {
  static Server state;
  return state;
}

rlimit descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit;
}

}  // namespace

Status require_room(const Path& folder) {
  struct statvfs disk{};
  if (statvfs(folder.c_str(), &disk) < 0)
    return errno == ENOENT && folder.has_relative_path() ? require_room(folder.parent_path()) : Status();
  // Some file systems count neither blocks nor inodes.
  const bool full = (disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < kLeastFreeBytes) ||
                    (disk.f_files > 0 && disk.f_favail < kLeastFreeInodes);
  if (full) errno = ENOSPC;
  if (!full && access(folder.c_str(), W_OK) == 0) return {};
  if (errno == EACCES) errno = EROFS;
  return system_error("write to " + folder.string());
}

void become_server() {
  mallopt(M_ARENA_MAX, 1);
  rlimit limit = descriptor_limit();
  if (!server().first_limit) server().first_limit = limit;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  server().watching = true;
}

void restore_descriptor_limit() {
  if (const auto& limit = server().first_limit) setrlimit(RLIMIT_NOFILE, &*limit);
}

Status require_descriptors() {
  const rlim_t most = descriptor_limit().rlim_max;
  if (most >= kLeastDescriptors) return {};
  return environment_error("server_start_failed",
                           "the server may open only " + std::to_string(most) + " files, and needs " +
                               std::to_string(kLeastDescriptors) + "; start it where `ulimit -Hn` is higher");
}

void watch_descriptors(int fd) {
  if (!server().watching) return;
  const bool too_few = fd < 0 ? errno == EMFILE || errno == ENFILE
                              : static_cast<rlim_t>(fd) + kSpareDescriptors >= descriptor_limit().rlim_cur;
  // Only once, so that the spare ones are there for its last words.
  if (too_few && server().watching.exchange(false)) throw TooFewDescriptors();
}

}  // namespace orcr::os
