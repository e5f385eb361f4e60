// Requests that do not block, so that the keys work whatever the server is doing.
#pragma once

#include <functional>

#include "common/bus/socket.h"
#include "common/os/home.h"
#include "common/wire/node.h"

namespace orcr::top {

class Link {
 public:
  explicit Link(Home home);

  // It is sent again after any restart, and waits as long as the server is stopped.
  void send(const Method& method, wire::Raw body, std::function<void(Result<std::string_view>)> then);

  template <Request R>
  void ask(const R& request, std::function<void(Result<typename R::Response>)> then) {
    send(R::kMethod, wire::pack(request), [then = std::move(then)](Result<std::string_view> body) {
      then(body ? wire::unpack<typename R::Response>(*body) : body.error());
    });
  }

  // Until there is something to see, the time has passed, or `also_fd` is readable. Replies are handed over.
  void wait(int64_t timeout_ms, int also_fd);

  [[nodiscard]] bool online() const { return online_; }

 private:
  struct Pending {
    bus::Frame request;
    std::function<void(Result<std::string_view>)> then;
  };

  bool take_input();
  void mend(bus::Break::Kind kind);

  Home home_;
  bus::Socket socket_;
  std::map<std::string, Pending> pending_;
  bool online_ = true;
  int64_t next_start_ = 0;
};

}  // namespace orcr::top
