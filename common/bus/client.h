// The blocking client that tools use.
#pragma once

#include "common/os/home.h"
#include "common/os/process.h"
#include "common/protocol/method.h"
#include "common/wire/node.h"

namespace orcr::bus {

class Socket;
struct Frame;

class Client {
 public:
  enum class IfStopped : uint8_t { start, fail };

  explicit Client(Home home, IfStopped if_stopped = IfStopped::start);
  ~Client();

  // Sends a request and waits for its reply, retrying under the same id through any restart.
  Result<wire::Raw> call(const Method& method, const wire::Raw& body, std::string_view service = {});

  template <Request R>
  Result<typename R::Response> call(const R& request) {
    const wire::Raw body = ORCR_TRY(call(R::kMethod, wire::pack(request)));
    return wire::unpack<typename R::Response>(body.bytes);
  }

  // While `fd` is readable, a call that waits is abandoned with the cause `interrupted`. -1 turns that off.
  void interrupt_on(int fd) { interrupt_fd_ = fd; }
  // From now on SIGINT, SIGTERM and SIGHUP interrupt one call each in that way, and no longer end the
  // process.
  void interrupt_on_signals();
  static bool was_interrupted(const Error& error) { return error.detail("cause") == "interrupted"; }

 private:
  Status ensure_server();
  Error abandon(const Frame& request, Error why);

  Home home_;
  IfStopped if_stopped_;
  std::unique_ptr<Socket> socket_;
  int64_t started_at_ = 0;
  int quick_starts_ = 0;
  int interrupt_fd_ = -1;
  os::Fd signals_;
};

}  // namespace orcr::bus
