#include "tools/top/link.h"

#include "common/bus/server_control.h"
#include "common/protocol/server.h"

namespace orcr::top {

Link::Link(Home home) : home_(std::move(home)), socket_(home_.bus_socket()) {}

void Link::send(const Method& method, wire::Raw body, std::function<void(Result<std::string_view>)> then) {
  auto request = bus::request_frame({.method = std::string(method.name), .patient = true}, std::move(body));
  if (!request) return then(request.error());
  socket_.send(*request);
  request->header.retried = true;
  const std::string id = request->header.id;
  pending_[id] = {std::move(*request), std::move(then)};
}

void Link::wait(int64_t timeout_ms, int also_fd) {
  const int64_t deadline = awake_ms() + timeout_ms;
  bool over = false;
  while (!over) {
    over = socket_.wait(std::max<int64_t>(0, deadline - awake_ms()), also_fd);
    over = take_input() || over || awake_ms() >= deadline;
  }
}

bool Link::take_input() {
  const bool was_online = online_;
  bool answered = false;
  while (const auto received = socket_.receive()) {
    auto entry = pending_.extract(received->frame ? received->frame->header.id : "");
    if (entry) entry.mapped().then(bus::outcome_of(*received->frame));
    answered = true;
  }
  while (const auto broken = socket_.next_break()) mend(broken->kind);
  return answered || online_ != was_online;
}

void Link::mend(bus::Break::Kind kind) {
  if (kind == bus::Break::Kind::disconnected) {
    for (const auto& [id, pending] : pending_) socket_.send(pending.request);
  }
  if (std::exchange(online_, false)) {
    ask(ServerHandshake{}, [this](const Result<Handshake>&) { online_ = true; });
    // `orcr server restart` may be of another version than ours, and is given time to start its own.
    next_start_ = awake_ms() + seconds(2).ms;
  }
  if (awake_ms() < next_start_) return;
  next_start_ = awake_ms() + seconds(10).ms;
  const bool crashed = os::exists(home_.run()) && !os::exists(bus::stop_mark(home_));
  if (crashed && !bus::server_is_running(home_)) std::ignore = bus::start_server(home_);
}

}  // namespace orcr::top
