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

Result<Fd> connect_to(const Path& path) {
  Fd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!connection || with_address(connection, path, connect) < 0)
    return system_error("connect to " + path.string());
  return connection;
}

}  // namespace orcr::os
