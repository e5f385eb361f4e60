// Keeps the broker and the services running, and answers `server.*`.
#pragma once

#include <list>

#include "broker/supervisor/child.h"
#include "common/service/service.h"

namespace orcr::supervisor {

class Supervisor {
 public:
  Supervisor(Service& service, Strings warnings, os::Fd listener);

  void handshake(const Reply<Handshake>& reply);
  void status(const Reply<ServerReport>& reply);
  void restart(const ServerRestart& request, const Reply<ServerState>& reply);
  void stop(bool restarting);
  void on_notice(std::string_view what, const std::string& service);

 private:
  Child& add(const std::string& name, os::Command command);
  Child* find(std::string_view name);
  [[nodiscard]] os::Command service_command(const Config& config, const std::string& name) const;
  void when(std::function<bool()> condition, Action action);
  void on_change();

  Service& service_;
  Strings warnings_;
  os::Fd listener_;
  os::Fd stderr_log_;
  int64_t started_at_ = awake_ms();
  os::Command broker_command_;
  std::list<Child> children_;  // The broker first.
  std::list<std::pair<std::function<bool()>, Action>> waiting_;
  Watch broker_watchdog_;
  bool stopping_ = false;
};

}  // namespace orcr::supervisor
