// What a machine can run out of: disk space and descriptors.
#pragma once

#include <stdexcept>

#include "common/os/file.h"

namespace orcr::os {

// An outage if the folder's disk is full or read-only. A folder that is not there yet stands for its parent.
Status require_room(const Path& folder);

// Sets a process up to serve for months: it takes all the descriptors that it may, and keeps to one heap.
// Children get the old descriptor limit back.
void become_server();
// Async-signal-safe.
void restore_descriptor_limit();
Status require_descriptors();

struct TooFewDescriptors : std::runtime_error {
  TooFewDescriptors()
      : runtime_error("too many files are open; restart the server where `ulimit -Hn` is higher") {}
};

// Much code takes a file that it cannot open for one that is not there. So in a server this throws that,
// shortly before they would run out. `fd` is what an open has just returned.
void watch_descriptors(int fd);

}  // namespace orcr::os
