#include "common/os/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/random.h"
#include "common/base/text.h"
#include "common/os/folder.h"
#include "common/os/resources.h"

namespace orcr::os {
namespace {

// Open-file-description locks: unlike flock they can be tested without being taken.
int set_lock(const Fd& file, int command, struct flock& lock) {
  int result = 0;
  do {
    result = fcntl(file.get(), command, &lock);
  } while (result < 0 && errno == EINTR);
  return result;
}

Result<Fd> open_locked(const Path& path, int flags) {
  Fd file = ORCR_TRY(open_file(path, flags | O_CREAT));
  struct flock lock{.l_type = F_WRLCK};
  if (set_lock(file, F_OFD_SETLKW, lock) < 0) return system_error("lock " + path.string());
  return file;
}

// On the folder, which stays where it is.
Fd hold_rotation(const Path& path) {
  Fd folder(open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  flock(folder.get(), LOCK_EX);
  return folder;
}

std::string aged(const Path& path, int age) {
  return path.string() + (age == 0 ? "" : "." + std::to_string(age));
}

Status about_file(Status status, const Path& path) {
  if (!status) status.error().message = path.string() + ": " + status.error().message;
  return status;
}

}  // namespace

Fd::~Fd() {
  if (fd_ >= 0) close(fd_);
}

Result<Fd> open_file(const Path& path, int flags) {
  Fd file(open(path.c_str(), flags | O_CLOEXEC, 0600));
  watch_descriptors(file.get());
  if (!file) return system_error("open " + path.string());
  return file;
}

Result<Pipe> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) < 0) return system_error("make a pipe");
  return Pipe{Fd(ends[0]), Fd(ends[1])};
}

Status make_directories(const Path& path) {
  const auto made = [&] { return mkdir(path.c_str(), 0700) == 0 || errno == EEXIST; };
  if (made()) return {};
  if (errno == ENOENT && path.has_relative_path()) {
    ORCR_CHECK(make_directories(path.parent_path()));
    if (made()) return {};
  }
  return system_error("create " + path.string());
}

bool exists(const Path& path) { return access(path.c_str(), F_OK) == 0; }

std::vector<Path> entries_of(const Path& folder) {
  std::vector<Path> entries;
  for (const std::string& name : names_in(folder).value_or(Strings())) entries.push_back(folder / name);
  return entries;
}

void remove_tree(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Result<std::string> read_all(int fd, size_t limit) {
  std::string bytes;
  std::array<char, 65536> chunk;  // NOLINT(*-member-init): read() fills it.
  while (bytes.size() <= limit) {
    const ssize_t count = read(fd, chunk.data(), chunk.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) return system_error("read");
    if (count > 0) bytes.append(chunk.data(), count);
  }
  return invalid_request(
      "too_large", "the input is over the limit of " + std::to_string(limit) + " bytes; shorten or split it");
}

Result<std::string> read_file(const Path& path, size_t limit) {
  const Fd file = ORCR_TRY(open_file(path, O_RDONLY));
  auto bytes = read_all(file.get(), limit);
  if (!bytes) return about_file(bytes.error(), path).error();
  return bytes;
}

Result<std::string> read_range(const Path& path, int64_t offset, size_t length) {
  const Fd file = ORCR_TRY(open_file(path, O_RDONLY));
  const int64_t left = std::max<int64_t>(0, lseek(file.get(), 0, SEEK_END) - offset);
  std::string bytes(std::min<size_t>(length, left), '\0');
  const ssize_t count = pread(file.get(), bytes.data(), bytes.size(), offset);
  if (count < 0) return system_error("read " + path.string());
  bytes.resize(count);
  return bytes;
}

std::string read_lines(const Path& path, int64_t offset, int64_t end, size_t length) {
  constexpr size_t kLongestLine = size_t{256} << 20;
  for (; offset < end; length = std::min(length * 4, kLongestLine)) {
    std::string bytes = read_range(path, offset, std::min<size_t>(length, end - offset)).value_or("");
    const bool is_all = bytes.size() < length;
    if (bytes.size() == kLongestLine && !contains(bytes, "\n"))
      return bytes;  // In pieces, which none can parse.
    bytes.erase(bytes.rfind('\n') + 1);
    if (!bytes.empty() || is_all) return bytes;
  }
  return "";
}

int64_t size_of(const Path& path) {
  struct stat info{};
  return stat(path.c_str(), &info) == 0 ? info.st_size : 0;
}

Status write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return system_error("write");
    if (count > 0) bytes.remove_prefix(count);
  }
  return {};
}

Status sync_to_disk(const Path& path) {
  const Fd file = ORCR_TRY(open_file(path, O_RDONLY));
  // Some file systems have no way to sync a folder.
  return fsync(file.get()) == 0 || errno == EINVAL ? Status() : system_error("sync " + path.string());
}

Status write_file(const Path& path, std::string_view bytes, Sync sync) {
  const Path draft = path.string() + ".new" + std::to_string(gettid());
  const Fd file = ORCR_TRY(open_file(draft, O_WRONLY | O_CREAT | O_TRUNC));
  Status status = about_file(write_all(file.get(), bytes), path);
  // ext4 writes a file out when it is renamed over another, which can take milliseconds. A swap does not.
  std::error_code absent;
  if (status && sync == Sync::no && std::filesystem::is_regular_file(path, absent) &&
      renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) == 0) {
    unlink(draft.c_str());
    return {};
  }
  if (status && ((sync == Sync::yes && fsync(file.get()) < 0) || rename(draft.c_str(), path.c_str()) < 0)) {
    status = system_error("write " + path.string());
  }
  if (!status) {
    unlink(draft.c_str());
  } else if (sync == Sync::yes) {
    return sync_to_disk(std::filesystem::absolute(path).parent_path());
  }
  return status;
}

Status append_file(const Path& path, std::string_view bytes) {
  const Fd file = ORCR_TRY(open_locked(path, O_WRONLY | O_APPEND));
  const off_t end = lseek(file.get(), 0, SEEK_END);
  Status status = about_file(write_all(file.get(), bytes), path);
  if (!status) std::ignore = ftruncate(file.get(), end);  // Half a record would spoil the next one too.
  return status;
}

Status append_rotating(const Path& path, std::string_view bytes, int64_t max_bytes, int max_files) {
  const auto is_full = [&] { return size_of(path) > 0 && size_of(path) + std::ssize(bytes) > max_bytes; };
  if (is_full()) {
    const Fd lock = hold_rotation(path);
    // Another writer may have rotated it while this one waited.
    for (int age = is_full() ? max_files : 0; age > 0; --age) {
      std::ignore = rename(aged(path, age - 1).c_str(), aged(path, age).c_str());
    }
  }
  return append_file(path, bytes);
}

std::vector<Fd> open_rotated(const Path& path) {
  const Fd lock = hold_rotation(path);
  std::vector<Fd> files;
  for (int age = 0;; ++age) {
    if (auto file = open_file(aged(path, age), O_RDONLY)) {
      files.push_back(std::move(*file));
    } else if (age > 0) {
      return files;
    }
  }
}

Result<Fd> wait_for_lock(const Path& path) { return open_locked(path, O_WRONLY); }

Result<Fd> try_lock(const Path& path) {
  Fd file = ORCR_TRY(open_file(path, O_WRONLY | O_CREAT));
  struct flock lock{.l_type = F_WRLCK};
  if (set_lock(file, F_OFD_SETLK, lock) == 0) return file;
  if (errno == EAGAIN || errno == EACCES) return Fd();
  return system_error("lock " + path.string());
}

bool is_locked(const Path& path) {
  const auto file = open_file(path, O_RDONLY);
  struct flock lock{.l_type = F_RDLCK};
  return file && set_lock(*file, F_OFD_GETLK, lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace orcr::os
