// One client of the socket: JSON lines in, bus requests out, and the replies back in order.
#pragma once

#include <list>

#include "common/os/poller.h"
#include "common/service/service.h"

namespace orcr::gateway {

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  static constexpr size_t kMaxLineBytes = size_t{16} << 20;
  static constexpr size_t kMaxSubscriptions = 64;

  // `close` must let go of this connection.
  Connection(Service& service, os::Poller& poller, os::Fd socket, Action close);

  void on_ready(const os::Poller::Ready& ready);
  void say_goodbye();

 private:
  struct Subscription {
    std::string name;
    int64_t cursor = 0;
    Watch reading;
  };

  void advance();
  bool take_request();
  void handle(std::string_view line);
  void forward(const std::string& method, wire::Node params);
  void subscribe(int64_t since, const std::function<wire::Raw(const std::string& name)>& result);
  void read_events(Subscription& subscription);
  void reply(const Result<wire::Raw>& result);
  void fail_and_close(const Error& error);
  void send_event(const std::string& subscription, int64_t seq, const wire::Object& event);
  void flush();

  // A client that does not read is asked for nothing more, and told of nothing more, until it does.
  [[nodiscard]] bool is_backed_up() const { return output_.size() - sent_ > (size_t{1} << 20); }

  Service& service_;
  os::Poller& poller_;
  os::Fd socket_;
  Action close_;
  std::string input_;
  size_t taken_ = 0;
  size_t searched_ = 0;
  std::string output_;
  size_t sent_ = 0;
  bool input_ended_ = false;
  std::pair<bool, bool> wanted_;
  std::optional<std::string> answering_;  // The id of the request under way, as JSON.
  Watch call_;
  std::list<Subscription> subscriptions_;
  int subscriptions_made_ = 0;
};

}  // namespace orcr::gateway
