// Cron expressions, and the times that they mean in a zone.
#pragma once

#include <bitset>

#include "common/base/time.h"

namespace orcr::scheduler {

struct Cron {
  using Field = std::bitset<64>;
  Field minutes;
  Field hours;
  Field days;
  Field months;
  Field weekdays;           // 0 is Sunday.
  bool either_day = false;  // Both day fields are restricted, so one match is enough.
};

Result<Cron> parse_cron(std::string_view text);
// "at 02:30 on Monday"
std::string in_words(const Cron& cron);

Status check_zone(const std::string& zone);

// The first time after `after`. A local time that a clock change skips never comes, and one that it repeats
// comes once, the first time.
std::optional<Timestamp> next_fire(const Cron& cron, const std::string& zone, Timestamp after);

// A duration from `now`, RFC 3339, or a local "YYYY-MM-DD HH:MM[:SS]".
Result<Timestamp> parse_once(const std::string& text, const std::string& zone, Timestamp now);

// "Mon 2027-01-04 02:30:00 EST"
std::string local_text(Timestamp time, const std::string& zone);

}  // namespace orcr::scheduler
