// One supervised process: the broker or a service.
#pragma once

#include "common/protocol/server.h"
#include "common/service/loop.h"

namespace orcr::supervisor {

class Child {
 public:
  // `changed` is called when it has exited or its state has changed.
  Child(Loop& loop, std::string name, os::Command command, Action changed);

  void start();
  // Ends it, and at once starts this command in its place.
  void replace(os::Command command, int signal);
  // Ends it for good.
  void stop(int signal);

  void mark_ready();
  void mark_failed();
  void kill_as_hung();

  [[nodiscard]] const ServiceStatus& status() const { return status_; }
  [[nodiscard]] bool is_settled() const {
    return status_.state == ServiceState::running || status_.state == ServiceState::failed;
  }

 private:
  enum class Intent : uint8_t { run, replace, stop };

  void on_exit(os::Exit exit, const std::string& how);
  void terminate(int signal);

  Loop& loop_;
  os::Command command_;
  Action changed_;
  ServiceStatus status_;
  Intent intent_ = Intent::run;
  bool was_ready_ = false;
  int64_t started_at_ = 0;
  int failures_ = 0;
  Watch exit_;
  Watch timer_;
};

}  // namespace orcr::supervisor
