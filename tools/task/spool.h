// A private file through which tasks pass to or from the service, being too many for one message.
#pragma once

#include "common/base/random.h"
#include "common/os/home.h"

namespace orcr::task_tool {

class Spool {
 public:
  explicit Spool(const Home& home) : path_(home.root() / ("tasks-" + new_uuid() + ".spool")) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() { os::remove_tree(path_); }

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace orcr::task_tool
