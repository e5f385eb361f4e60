#include "common/os/socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace orcr::os {
namespace {

int with_address(const Fd& socket, const Path& path, int (*use)(int, const sockaddr*, socklen_t)) {
  const SocketAddress short_path(path);
  sockaddr_un address{.sun_family = AF_UNIX};
  short_path.text().copy(address.sun_path, sizeof address.sun_path - 1);
  return use(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

}  // namespace

SocketAddress::SocketAddress(const Path& path) : text_(path) {
  if (text_.size() < sizeof sockaddr_un{}.sun_path) return;
  folder_ = Fd(open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
  text_ = "/proc/self/fd/" + std::to_string(folder_.get()) + "/" + path.filename().string();
}

Result<Fd> listen_at(const Path& path) {
  Fd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  unlink(path.c_str());
  if (!listener || fchmod(listener.get(), 0600) < 0 || with_address(listener, path, bind) < 0 ||
      listen(listener.get(), SOMAXCONN) < 0) {
    return system_error("listen at " + path.string());
  }
  return listener;
}

int peer_of(const Fd& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer.pid;
}

Result<Fd> connect_to(const Path& path, Duration limit) {
  Fd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval time{limit.ms / 1000, limit.ms % 1000 * 1000};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(connection.get(), SOL_SOCKET, option, &time, sizeof time);
  if (!connection || with_address(connection, path, connect) < 0)
    return system_error("connect to " + path.string());
  return connection;
}

}  // namespace orcr::os
