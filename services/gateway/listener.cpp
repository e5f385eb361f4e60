#include "services/gateway/listener.h"

namespace orcr::gateway {

Listener::Listener(Service& service, os::Fd socket) : service_(service), socket_(std::move(socket)) {
  poller_.want(socket_.get(), true, false);
  ready_ = service.loop().on_readable(poller_.descriptor(), [this] { on_ready(); });
}

void Listener::on_ready() {
  bool has_callers = false;
  for (const os::Poller::Ready& ready : poller_.take_ready()) {
    has_callers = has_callers || ready.fd == socket_.get();
    if (const auto connection = connections_.find(ready.fd); connection != connections_.end())
      connection->second->on_ready(ready);
  }
  if (has_callers) accept_all();  // Last, as a new one may get the number of one just closed.
}

// When it can take no more, the rest wait in the socket's backlog until one leaves.
void Listener::accept_all() {
  while (connections_.size() < kMaxConnections) {
    os::Fd socket = os::accept_from(socket_);
    if (!socket && (errno != EMFILE || connections_.empty())) return;
    if (!socket) break;
    const int fd = socket.get();
    const auto connection = connections_[fd] =
        std::make_shared<Connection>(service_, poller_, std::move(socket), [this, fd] {
          connections_.erase(fd);
          poller_.want(socket_.get(), true, false);
        });
    connection->on_ready({fd, true, false});
  }
  poller_.want(socket_.get(), false, false);
}

void Listener::say_goodbye() {
  for (const auto& [fd, connection] : connections_) connection->say_goodbye();
}

}  // namespace orcr::gateway
