// orcr.sock, and its clients.
#pragma once

#include "services/gateway/connection.h"

namespace orcr::gateway {

class Listener {
 public:
  static constexpr size_t kMaxConnections = 4000;

  Listener(Service& service, os::Fd socket);
  void say_goodbye();

 private:
  void on_ready();
  void accept_all();

  Service& service_;
  os::Fd socket_;
  os::Poller poller_;
  Watch ready_;
  std::unordered_map<int, std::shared_ptr<Connection>> connections_;
};

}  // namespace orcr::gateway
