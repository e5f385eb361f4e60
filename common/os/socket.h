// Unix sockets, at paths of any length.
#pragma once

#include "common/base/time.h"
#include "common/os/file.h"

namespace orcr::os {

// A socket address holds 107 bytes. A longer path is reached through an open descriptor of its folder, so
// the address is good while this lives, and only in this process.
class SocketAddress {
 public:
  explicit SocketAddress(const Path& path);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  Fd folder_;
  std::string text_;
};

// Non-blocking, mode 0600. Replaces what is at the path, so hold a lock first.
Result<Fd> listen_at(const Path& path);
// With a limit, connecting and each later read or write give up after that long.
Result<Fd> connect_to(const Path& path, Duration limit = {});
// The pid of the process at the other end.
int peer_of(const Fd& connection);

}  // namespace orcr::os
