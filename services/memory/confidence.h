// How sure orcr is of a memory.
#pragma once

#include <cmath>

#include "common/base/time.h"

namespace orcr::memory {

struct Confidence {
  static constexpr double kAtFirst = 0.6;
  static constexpr double kFaded = 0.05;
  static constexpr Duration kHalfLife = days(30);

  double value = kAtFirst;  // As it was at `since`.
  Timestamp since = 0;
  bool pinned = false;

  [[nodiscard]] double at(Timestamp time) const {
    if (pinned) return 1;
    return value * std::exp2(-static_cast<double>(std::max<int64_t>(time - since, 0)) /
                             static_cast<double>(kHalfLife.ms));
  }

  [[nodiscard]] bool has_faded(Timestamp time) const { return at(time) < kFaded; }

  // As for two independent witnesses: it is wrong only if both are.
  [[nodiscard]] Confidence joined_with(const Confidence& other) const {
    const Timestamp time = std::max(since, other.since);
    return {1 - (1 - at(time)) * (1 - other.at(time)), time, pinned || other.pinned};
  }
};

}  // namespace orcr::memory
