#include "common/os/folder.h"

#include <dirent.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

namespace orcr::os {

Result<Strings> names_in(const Path& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  if (!stream) return system_error("read " + folder.string());
  Strings names;
  while (const dirent* entry = readdir(stream.get())) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

bool await_removal(const Path& file, Duration age) {
  struct stat first{};
  if (stat(file.c_str(), &first) < 0) return true;
  const Timestamp written = (first.st_mtim.tv_sec * 1000) + (first.st_mtim.tv_nsec / 1'000'000);
  const int64_t deadline = awake_ms() + age.ms - std::max<int64_t>(0, now() - written);

  const Fd changes(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  inotify_add_watch(changes.get(), file.parent_path().c_str(), IN_DELETE | IN_MOVED_FROM);
  while (os::exists(file) && awake_ms() < deadline) {
    pollfd changed{changes.get(), POLLIN, 0};
    poll(&changed, 1, static_cast<int>(std::max<int64_t>(0, deadline - awake_ms())));
    std::array<char, 4096> events{};
    std::ignore = read(changes.get(), events.data(), events.size());
  }
  return !os::exists(file);
}

}  // namespace orcr::os
