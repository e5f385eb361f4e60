// The broker's decisions, without sockets or clocks: who gets each frame, and what waits for whom.
#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "common/bus/socket.h"

namespace orcr::broker {

inline constexpr std::string_view kSupervisor = "supervisor";

class Router {
 public:
  static constexpr Duration kHold = seconds(10);  // How long a request waits for a service that is down.
  static constexpr size_t kMaxOpenRequests = 20'000;
  static constexpr size_t kMaxOpenBytes = size_t{512} << 20;
  static constexpr int kMissedPings = 3;
  static constexpr int kMaxCrashes = 8;  // Of a service, each just after it was given the same request.

  struct Outputs {
    std::function<bool(const bus::Frame&, const bus::Peer&)> send;
    std::function<void()> kill_supervisor;
  };

  // Until each of `expected` has said hello, a method that no one offers may still be offered.
  Router(const Strings& expected, Outputs outputs, int64_t now);

  void on_frame(const bus::Peer& from, Result<bus::Frame> frame, int64_t now);
  void on_disconnect(int fd, int64_t now);
  // Does what is due, and returns when to be called next.
  int64_t on_time(int64_t now);
  void fail_all(const Error& error);

 private:
  struct ServiceEntry {
    std::optional<bus::Peer> peer;   // Unset while it is down.
    std::optional<Strings> methods;  // Unset until its first hello.
    bool failed = false;
    int pings_unanswered = 0;
  };

  struct Open {
    bus::Frame request;
    bus::Peer client;
    int64_t arrival = 0;  // Its place in line.
    std::string server;   // The service that has it; empty while it is held.
    int64_t since = 0;    // When it was handed over, or began to be held.
    int crashes = 0;
  };

  void on_request(const bus::Peer& from, bus::Frame frame, int64_t now);
  void on_hello(const bus::Peer& from, const bus::Frame& frame, int64_t now);
  void take_back(const std::string& service, int64_t now);
  void dispatch(Open& open, int64_t now);
  void cancel(const std::string& id);
  void finish(const std::string& id, const bus::Frame& reply);
  void fail(const std::string& id, Error error);
  void forget(const std::string& id);
  void notify(std::string_view what, const std::string& service);
  void ping_all();
  [[nodiscard]] std::optional<std::string> service_for(const bus::Header& request) const;
  [[nodiscard]] bool is_serving(const std::string& service, const bus::Peer& peer) const;

  Outputs outputs_;
  std::map<std::string, ServiceEntry, std::less<>> services_;
  std::unordered_map<std::string, std::string> methods_;
  std::unordered_map<std::string, Open> open_;
  std::unordered_map<int, std::set<std::string>> open_by_fd_;
  std::map<int64_t, std::string> held_;  // By arrival.
  size_t open_bytes_ = 0;
  int64_t arrivals_ = 0;
  int64_t next_ping_;
  int64_t next_expiry_ = INT64_MAX;
};

}  // namespace orcr::broker
