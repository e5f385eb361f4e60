#include "common/bus/socket.h"

#include <zmq.hpp>

#include "common/wire/node.h"

namespace orcr::bus {
namespace {

// ZeroMQ gives up a call, even one that does not block, when a signal arrives.
auto despite_signals(auto call) {
  while (true) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

std::vector<zmq::message_t> receive_parts(zmq::socket_t& socket) {
  std::vector<zmq::message_t> parts;
  do {
    zmq::message_t part;
    if (!despite_signals([&] { return socket.recv(part, zmq::recv_flags::dontwait); })) break;
    parts.push_back(std::move(part));
  } while (parts.back().more());
  return parts;
}

Result<Frame> frame_of(std::span<const zmq::message_t> parts) {
  if (parts.size() != 2)
    return invalid_request("bad_frame", "a frame has two parts, header and body; see orcr-bus(7)");
  ORCR_CHECK(wire::check_value_count(parts[0].to_string_view()));
  Header header = ORCR_TRY(wire::unpack<Header>(parts[0].to_string_view()));
  return Frame{std::move(header), parts[1].to_string()};
}

}  // namespace

struct Socket::Handles {
  Handles(zmq::socket_type type, int breaks_of_interest)
      : routes(type == zmq::socket_type::router), frames(context, type) {
    constexpr const char* kMonitor = "inproc://breaks";
    frames.set(zmq::sockopt::linger, 0);
    zmq_socket_monitor(frames.handle(), kMonitor, breaks_of_interest);
    breaks.set(zmq::sockopt::linger, 0);
    breaks.set(zmq::sockopt::rcvhwm, 0);
    breaks.connect(kMonitor);
  }

  std::optional<os::SocketAddress> address;
  bool routes;
  zmq::context_t context{1, 8};
  zmq::socket_t frames;
  zmq::socket_t breaks{context, zmq::socket_type::pair};
};

Socket::Socket(const Path& broker)
    : handles_(std::make_unique<Handles>(zmq::socket_type::dealer,
                                         ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED)) {
  zmq::socket_t& socket = handles_->frames;
  socket.set(zmq::sockopt::sndhwm, 0);
  socket.set(zmq::sockopt::reconnect_ivl, 5);
  socket.set(zmq::sockopt::reconnect_ivl_max, 40);
  socket.connect("ipc://" + handles_->address.emplace(broker).text());
}

Socket::Socket(int listening_fd)
    : handles_(std::make_unique<Handles>(zmq::socket_type::router, ZMQ_EVENT_DISCONNECTED)) {
  zmq::socket_t& socket = handles_->frames;
  socket.set(zmq::sockopt::router_mandatory, true);
  socket.set(zmq::sockopt::sndhwm, 50'000);
  socket.set(zmq::sockopt::maxmsgsize, static_cast<int64_t>(kMaxReplyBytes));
  socket.set(zmq::sockopt::use_fd, listening_fd);
  socket.bind("ipc://inherited");
}

Socket::~Socket() {
  if (handles_) zmq_socket_monitor(handles_->frames.handle(), nullptr, 0);
}

bool Socket::send(const Frame& frame, const Peer& to) {
  const auto send_part = [&](std::string_view part, zmq::send_flags flags) {
    return despite_signals(
        [&] { return handles_->frames.send(zmq::buffer(part), flags | zmq::send_flags::dontwait); });
  };
  try {
    return (!handles_->routes || send_part(to.id, zmq::send_flags::sndmore)) &&
           send_part(wire::pack(frame.header).bytes, zmq::send_flags::sndmore) &&
           send_part(frame.body, zmq::send_flags::none);
  } catch (const zmq::error_t& error) {
    if (error.num() != EHOSTUNREACH) throw;
    return false;
  }
}

std::optional<Received> Socket::receive() {
  std::vector<zmq::message_t> parts = receive_parts(handles_->frames);
  if (parts.empty()) return std::nullopt;
  if (!handles_->routes) return Received{{}, frame_of(parts)};
  return Received{{parts.front().to_string(), zmq_msg_get(parts.back().handle(), ZMQ_SRCFD)},
                  frame_of(std::span(parts).subspan(1))};
}

std::optional<Break> Socket::next_break() {
  const std::vector<zmq::message_t> parts = receive_parts(handles_->breaks);
  if (parts.empty()) return std::nullopt;
  // zmq_socket_monitor(3): a 16-bit event, then a 32-bit value.
  uint16_t event = 0;
  int32_t value = 0;
  std::memcpy(&event, parts[0].data(), sizeof event);
  std::memcpy(&value, parts[0].data<char>() + sizeof event, sizeof value);
  return Break{event == ZMQ_EVENT_DISCONNECTED ? Break::Kind::disconnected : Break::Kind::retrying, value};
}

std::array<int, 2> Socket::descriptors() const {
  return {handles_->frames.get(zmq::sockopt::fd), handles_->breaks.get(zmq::sockopt::fd)};
}

bool Socket::has_input() const {
  const auto readable = [](zmq::socket_t& socket) {
    return (despite_signals([&] { return socket.get(zmq::sockopt::events); }) & ZMQ_POLLIN) != 0;
  };
  return readable(handles_->frames) || readable(handles_->breaks);
}

bool Socket::wait(int64_t timeout_ms, int also_fd) {
  std::array<zmq::pollitem_t, 3> items{{{handles_->frames.handle(), 0, ZMQ_POLLIN, 0},
                                        {handles_->breaks.handle(), 0, ZMQ_POLLIN, 0},
                                        {nullptr, also_fd, ZMQ_POLLIN, 0}}};
  zmq_poll(items.data(), also_fd >= 0 ? 3 : 2, timeout_ms);
  return items[2].revents != 0;
}

void Socket::drain_and_close() {
  zmq_socket_monitor(handles_->frames.handle(), nullptr, 0);
  handles_->frames.set(zmq::sockopt::linger, 1000);
  handles_.reset();
}

}  // namespace orcr::bus
