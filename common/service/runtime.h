// What stands behind Service: frames in, frames out, and the commit between them.
#pragma once

#include "common/bus/socket.h"
#include "common/service/service.h"

namespace orcr {

class Service::Runtime {
 public:
  struct Offer {
    Effect effect;
    RawHandler handler;
  };

  Runtime(Service& service, ServiceSpec spec, Home home, Config config);

  Watch ask(bus::Header header, wire::Raw body, RawCallback done);
  Watch hold_writes();
  void serve();
  // In place of serving: gives the first caller the error, and exits. After an outage it soon exits anyway.
  [[noreturn]] void refuse(const Error& error);

  const ServiceSpec spec;
  const Home home;
  const Config config;
  Loop loop;
  std::unique_ptr<Store> store;
  std::map<std::string, Offer, std::less<>> offers;
  std::function<void(std::string_view, const std::string&)> on_notice;
  std::function<Error(std::string_view)> explain_damage;
  int64_t known_seq = 0;

 private:
  struct Call {
    bus::Frame request;
    RawCallback done;
  };

  void announce();
  void read_input();
  void handle(const bus::Frame& frame);
  void handle_request(const bus::Frame& frame);
  void run_handler(const Offer& offer, const bus::Frame& frame, const std::shared_ptr<OpenRequest>& request);
  void answer(const std::string& id, Effect effect, Result<wire::Raw> result);
  [[nodiscard]] Error explain(const std::exception& failure) const;
  void flush();
  void ship_events();
  [[noreturn]] void restart();

  Service& service_;
  bus::Socket socket_;
  bool failed_ = false;
  bool shipping_ = false;
  bool holding_writes_ = false;
  std::vector<bus::Frame> held_writes_;
  bool tainted_ = false;              // A handler threw, so memory may no longer agree with the store.
  std::vector<bus::Frame> outgoing_;  // Held until the store has committed.
  std::unordered_map<std::string, std::shared_ptr<OpenRequest>> open_;
  std::map<int64_t, Call> calls_;  // In the order they were made, which a resend keeps.
  std::unordered_multimap<std::string, int64_t> calls_by_id_;
  int64_t calls_made_ = 0;
};

}  // namespace orcr
