// Dates, as people and programs write them.
#pragma once

#include "common/base/time.h"

namespace orcr {

enum class DefaultZone : uint8_t { utc, local };

// RFC 3339 and its looser kin: "2027-01-04", "2027/1/4 9:30 PM", "Mon, 4 Jan 2027 09:30:00 +0100".
// Anything else, and a date such as 01/02/2027 that reads two ways, is `invalid_request`/`bad_date`.
Result<Timestamp> parse_date(std::string_view text, DefaultZone zone);

}  // namespace orcr
