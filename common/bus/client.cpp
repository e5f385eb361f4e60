#include "common/bus/client.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

#include "common/bus/server_control.h"
#include "common/bus/socket.h"

namespace orcr::bus {
namespace {

constexpr Duration kReplyLimit = seconds(30);
// A server that dies as fast as it is started is not started for ever.
constexpr int kMostStartsInARow = 5;

}  // namespace

Client::Client(Home home, IfStopped if_stopped) : home_(std::move(home)), if_stopped_(if_stopped) {}

Client::~Client() = default;

void Client::interrupt_on_signals() {
  sigset_t signals{};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  signals_ = os::Fd(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  interrupt_on(signals_.get());
}

Status Client::ensure_server() {
  if (server_is_running(home_)) return {};
  if (if_stopped_ == IfStopped::fail) {
    return environment_error("server_unreachable",
                             "the server is not running; start it with: orcr server start");
  }
  quick_starts_ = awake_ms() - started_at_ < seconds(1).ms ? quick_starts_ + 1 : 0;
  started_at_ = awake_ms();
  if (quick_starts_ > kMostStartsInARow) {
    return environment_error("server_start_failed", "the server keeps dying; see: orcr server logs");
  }
  return start_server(home_);
}

Error Client::abandon(const Frame& request, Error why) {
  socket_->send({{.type = FrameType::cancel, .id = request.header.id}, {}});
  signalfd_siginfo taken{};
  if (signals_ && was_interrupted(why)) std::ignore = read(signals_.get(), &taken, sizeof taken);
  return why;
}

Result<wire::Raw> Client::call(const Method& method, const wire::Raw& body, std::string_view service) {
  Frame request =
      ORCR_TRY(request_frame({.method = std::string(method.name), .service = std::string(service)}, body));
  const bool is_first_call = !socket_;
  if (is_first_call) {
    ORCR_CHECK(ensure_server());
    socket_ = std::make_unique<Socket>(home_.bus_socket());
  }
  socket_->send(request);
  request.header.retried = true;

  const bool waits = method.patience == Patience::waits;
  const int64_t deadline = awake_ms() + kReplyLimit.ms;
  while (waits || awake_ms() < deadline) {
    if (socket_->wait(waits ? -1 : std::max<int64_t>(0, deadline - awake_ms()), waits ? interrupt_fd_ : -1)) {
      return abandon(request, server_error("interrupted", "interrupted"));
    }
    while (auto received = socket_->receive()) {
      if (!received->frame || received->frame->header.id != request.header.id) continue;
      ORCR_CHECK(outcome_of(*received->frame));
      return wire::Raw{std::move(received->frame->body)};
    }
    while (const auto broken = socket_->next_break()) {
      if (!is_first_call && os::exists(stop_mark(home_))) return stopped_error();
      ORCR_CHECK(ensure_server());
      if (broken->kind == Break::Kind::disconnected) socket_->send(request);
    }
  }
  return abandon(request,
                 environment_error("server_unreachable", "no reply to " + request.header.method +
                                                             " in 30 seconds; see: orcr server status"));
}

}  // namespace orcr::bus
