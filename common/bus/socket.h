// A ZeroMQ socket that carries frames, and says when a connection ends.
#pragma once

#include "common/bus/frame.h"
#include "common/os/socket.h"

namespace orcr::bus {

// A connection as the broker knows it. Empty on the other side.
struct Peer {
  std::string id;
  int fd = -1;
};

struct Received {
  Peer from;
  Result<Frame> frame;
};

struct Break {
  enum class Kind : uint8_t { disconnected, retrying };
  Kind kind;
  int fd;  // Of the connection that ended.
};

class Socket {
 public:
  // To the broker. It reconnects by itself; what was under way at a Break must be sent again.
  explicit Socket(const Path& broker);
  // The broker's own, on a socket that already listens.
  explicit Socket(int listening_fd);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  // None of these blocks. Sending fails if the peer has gone or takes nothing more.
  bool send(const Frame& frame, const Peer& to = {});
  std::optional<Received> receive();
  std::optional<Break> next_break();

  // For an event loop. The descriptors only say that something may have changed, and say it once: ask
  // has_input() before each sleep.
  [[nodiscard]] std::array<int, 2> descriptors() const;
  [[nodiscard]] bool has_input() const;

  // Until there is input, the time has passed (-1: never), or `also_fd` is readable: true for the last.
  bool wait(int64_t timeout_ms, int also_fd = -1);

  // Closes, once what was sent has left or a second has passed.
  void drain_and_close();

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace orcr::bus
