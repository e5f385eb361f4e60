#include "common/base/date.h"

#include <algorithm>
#include <chrono>
#include <ctime>

#include "common/base/text.h"

namespace orcr {
namespace {

constexpr int kTmBaseYear = 1900;
constexpr const char* kDayFirst = "%d/%m/%Y";

class DateReader {
 public:
  explicit DateReader(const char* text) : rest_(text) {}

  // The format that fitted, or null.
  const char* read_day() {
    take({"%a,", "%a"});
    const char* start = rest_;
    for (const char* format : {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", kDayFirst, "%m/%d/%Y",
                               "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%Y%m%d"}) {
      // Without a four-digit year, the order of the numbers is anyone's guess.
      if (take({format}) && (parts_.tm_year >= 0 || std::string_view(start).starts_with("0001-")))
        return format;
      rest_ = start;
    }
    return nullptr;
  }

  void read_time() {
    parts_.tm_hour = parts_.tm_min = parts_.tm_sec = 0;
    take({"T", "t", ","});
    if (!take({" %I:%M:%S %p", " %I:%M %p", " %H:%M:%S", " %H:%M", "%H%M%S"})) return;
    if (!take({".", ","})) return;
    for (int64_t worth = 100; *rest_ >= '0' && *rest_ <= '9'; worth /= 10)
      millis_ += worth * (*rest_++ - '0');
  }

  // Go prints a zone's name after its offset, and JavaScript "GMT" before it.
  void read_zone() {
    const bool named = take({" UTC", " GMT"});
    const bool offset = take({" %z", " z"});
    zoned_ = named || offset;
    if (offset) take({" %Z"});
  }

  [[nodiscard]] bool reads_two_ways() const {
    return parts_.tm_mday <= 12 && parts_.tm_mday != parts_.tm_mon + 1;
  }

  std::optional<Timestamp> finish(DefaultZone zone) {
    const auto day = std::chrono::year(parts_.tm_year + kTmBaseYear) / (parts_.tm_mon + 1) / parts_.tm_mday;
    if (*rest_ != '\0' || !day.ok()) return std::nullopt;
    const int64_t offset = parts_.tm_gmtoff;
    parts_.tm_isdst = -1;
    const int64_t whole = zoned_ || zone == DefaultZone::utc ? timegm(&parts_) - offset : mktime(&parts_);
    return seconds(whole).ms + millis_;
  }

 private:
  bool take(std::initializer_list<const char*> formats) {
    return std::ranges::any_of(formats, [&](const char* format) {
      std::tm parts = parts_;
      const char* end = strptime(rest_, format, &parts);
      if (end == nullptr) return false;
      parts_ = parts;
      rest_ = end;
      return true;
    });
  }

  const char* rest_;
  std::tm parts_{};
  int64_t millis_ = 0;
  bool zoned_ = false;
};

}  // namespace

Result<Timestamp> parse_date(std::string_view text, DefaultZone zone) {
  const std::string date(trim(text));
  const auto refuse = [&](const std::string& why) {
    return invalid_request("bad_date", std::string("\"").append(head_of(date, 80)) + "\" " + why +
                                           "; write it as 2027-01-31 or 2027-01-31T09:30:00Z");
  };
  DateReader reader(date.c_str());
  const char* format = reader.read_day();
  if (format == nullptr) return refuse("is not a date");
  if (format == kDayFirst && reader.reads_two_ways()) return refuse("is ambiguous: day or month first");
  reader.read_time();
  reader.read_zone();
  if (const auto time = reader.finish(zone)) return *time;
  return refuse("is not a date");
}

}  // namespace orcr
