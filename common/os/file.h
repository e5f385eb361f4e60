// Files and descriptors. Whatever is created here is private to the user and closed on exec.
#pragma once

#include <filesystem>
#include <utility>

#include "common/base/result.h"

namespace orcr {

using Path = std::filesystem::path;

namespace os {

class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

struct Pipe {
  Fd reader;
  Fd writer;
};

Result<Fd> open_file(const Path& path, int flags);
Result<Pipe> make_pipe();
Status make_directories(const Path& path);
bool exists(const Path& path);
// As much of a folder as can be read.
std::vector<Path> entries_of(const Path& folder);
// Removes a file or a tree, if it is there.
void remove_tree(const Path& path);

inline constexpr size_t kMaxFileBytes = size_t{1} << 30;

// To the end; past `limit` bytes it is `invalid_request`/`too_large`.
Result<std::string> read_all(int fd, size_t limit = kMaxFileBytes);
Result<std::string> read_file(const Path& path, size_t limit = kMaxFileBytes);
// Up to `length` bytes from `offset`.
Result<std::string> read_range(const Path& path, int64_t offset, size_t length);
// Whole lines from `offset` to `end`: about `length` bytes of them, or one that is longer.
std::string read_lines(const Path& path, int64_t offset, int64_t end, size_t length);
// 0 if there is no such file.
int64_t size_of(const Path& path);

Status write_all(int fd, std::string_view bytes);

// A file's content, or the names in a folder, will then outlast a power cut.
Status sync_to_disk(const Path& path);

enum class Sync : uint8_t { no, yes };
// Readers see the old content or the new, never a part. With Sync::yes that holds through a power cut too.
Status write_file(const Path& path, std::string_view bytes, Sync sync = Sync::no);
// Whole, even among several writers.
Status append_file(const Path& path, std::string_view bytes);
// The same, first moving a full file to .1, that to .2, and so on up to `max_files`.
Status append_rotating(const Path& path, std::string_view bytes, int64_t max_bytes, int max_files);
// Such a file and its older selves, newest first.
std::vector<Fd> open_rotated(const Path& path);

// Locks last as long as the descriptor, and so end with the process.
Result<Fd> wait_for_lock(const Path& path);
// An empty Fd if another holds it.
Result<Fd> try_lock(const Path& path);
bool is_locked(const Path& path);

}  // namespace os
}  // namespace orcr
