// Where orcr keeps its state. See orcr(1), FILES.
#pragma once

#include "common/os/file.h"

namespace orcr {

class Home {
 public:
  // $ORCR_HOME or ~/.orcr, made absolute and created if need be. One that others could write to is refused.
  static Result<Home> open();

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] Path config_file() const { return root_ / "config.json"; }
  [[nodiscard]] Path log_file() const { return root_ / "logs/server.log"; }
  [[nodiscard]] Path data() const { return root_ / "data"; }    // Agents' and loops' own folders.
  [[nodiscard]] Path state() const { return root_ / "state"; }  // Databases.
  [[nodiscard]] Path run() const { return root_ / "run"; }      // Sockets and locks.
  [[nodiscard]] Path api_socket() const { return root_ / "orcr.sock"; }
  [[nodiscard]] Path bus_socket() const { return run() / "bus.sock"; }
  [[nodiscard]] Path server_lock() const { return run() / "server.lock"; }

 private:
  explicit Home(Path root) : root_(std::move(root)) {}
  Path root_;
};

}  // namespace orcr
