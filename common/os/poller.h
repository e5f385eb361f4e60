// Many sockets behind one descriptor, which is readable when any of them is ready.
#pragma once

#include "common/os/file.h"

namespace orcr::os {

class Poller {
 public:
  struct Ready {
    int fd;
    bool readable;
    bool hung_up;  // Both ways. A peer that has only finished sending is readable, and may still listen.
  };

  Poller();
  [[nodiscard]] int descriptor() const { return epoll_.get(); }

  // A hang-up is reported whatever is asked for. Closing a socket removes it.
  void want(int fd, bool read, bool write);
  std::vector<Ready> take_ready();

 private:
  Fd epoll_;
};

// Non-blocking; empty if no one is waiting.
Fd accept_from(const Fd& listener);

}  // namespace orcr::os
