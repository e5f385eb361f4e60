// When a child that has exited is started again.
#pragma once

#include <algorithm>

#include "common/os/process.h"

namespace orcr::supervisor {

struct Life {
  bool was_ready = false;
  Duration length;
  os::Exit exit;
};

// Short lives in a row. A clean exit after serving is a child asking for a fresh start.
constexpr int failures_after(int failures, const Life& life) {
  const bool settled = life.was_ready && (life.exit.code == 0 || life.length >= seconds(1));
  return settled ? 0 : failures + 1;
}

// Shorter than the broker holds a request, so the first one after the cause has gone is served.
constexpr Duration restart_delay(int failures) {
  constexpr int kAtOnce = 5;
  if (failures <= kAtOnce) return millis(0);
  return std::min(seconds(5), millis(int64_t{50} << std::min(failures - kAtOnce, 10)));
}

}  // namespace orcr::supervisor
