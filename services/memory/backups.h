// Copies of the memory store, in the folder of backups.
#pragma once

#include "common/service/service.h"

namespace orcr::memory {

class Backups {
 public:
  explicit Backups(Service& service) : service_(&service), folder_(service.home().root() / "backups") {}

  // Has the change copied at once, or when the newest copy is an hour old.
  void note_change();

 private:
  void back_up();

  Service* service_;
  Path folder_;
  Watch timer_;
  Timestamp last_try_ = 0;
};

}  // namespace orcr::memory
