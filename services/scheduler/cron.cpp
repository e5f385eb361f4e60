#include "services/scheduler/cron.h"

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.h"

namespace orcr::scheduler {
namespace {

using Names = std::span<const std::string_view>;

constexpr auto kMonths =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July", "August",
                                     "September", "October", "November", "December"});
constexpr auto kWeekdays = std::to_array<std::string_view>(
    {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"});

struct FieldRule {
  std::string_view name;
  int least;
  int most;
  Names names = {};
};
constexpr FieldRule kMinute{"minute", 0, 59};
constexpr FieldRule kHour{"hour", 0, 23};
constexpr FieldRule kDay{"day", 1, 31};
constexpr FieldRule kMonth{"month", 1, 12, kMonths};
constexpr FieldRule kWeekday{"weekday", 0, 7, kWeekdays};

constexpr auto kShorthands =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"@hourly", "0 * * * *"},
                                                                  {"@daily", "0 0 * * *"},
                                                                  {"@midnight", "0 0 * * *"},
                                                                  {"@weekly", "0 0 * * 0"},
                                                                  {"@monthly", "0 0 1 * *"},
                                                                  {"@yearly", "0 0 1 1 *"},
                                                                  {"@annually", "0 0 1 1 *"}});

Error bad_cron(const std::string& problem) {
  return invalid_request("invalid_cron",
                         problem + "; write minute, hour, day, month and weekday, as in '30 2 * * 1-5'");
}

std::optional<int64_t> value_of(std::string_view word, const FieldRule& rule) {
  for (size_t index = 0; index < rule.names.size() && word.size() >= 3; ++index) {
    if (lowercase(rule.names[index]).starts_with(word)) return rule.least + static_cast<int64_t>(index);
  }
  return parse_integer(word);
}

Result<Cron::Field> parse_field(std::string_view text, const FieldRule& rule) {
  Cron::Field field;
  for (const std::string_view part : split(text, ',')) {
    const std::string_view range = part.substr(0, part.find('/'));
    const bool has_step = range.size() < part.size();
    const auto step = has_step ? parse_integer(part.substr(range.size() + 1)) : 1;
    const auto first = range == "*" ? rule.least : value_of(range.substr(0, range.find('-')), rule);
    auto last = range == "*" || has_step ? rule.most : first;
    if (contains(range, "-")) last = value_of(range.substr(range.find('-') + 1), rule);
    if (&rule == &kWeekday && last == 0 && first > 0) last = 7;  // As in fri-sun.
    if (!step || !first || !last || *step < 1 || *step > 64 || *first < rule.least || *last > rule.most ||
        *first > *last) {
      return bad_cron(fmt::format("\"{}\" is no {}, which runs from {} to {}", head_of(part, 40), rule.name,
                                  rule.least, rule.most));
    }
    for (int64_t value = *first; value <= *last; value += *step)
      field.set(&rule == &kWeekday ? value % 7 : value);
  }
  return field;
}

// "1 to 5 and 9"; empty if it holds every value.
std::string listed(const Cron::Field& field, const FieldRule& rule) {
  const int most = &rule == &kWeekday ? 6 : rule.most;
  if (std::cmp_equal(field.count(), most - rule.least + 1)) return "";
  const auto word = [&](int value) {
    return rule.names.empty() ? std::to_string(value) : std::string(rule.names[value - rule.least]);
  };
  Strings parts;
  for (int first = rule.least; first <= most; ++first) {
    if (!field[first]) continue;
    int last = first;
    while (field[last + 1]) ++last;
    parts.push_back(last - first >= 2 ? word(first) + " to " + word(last) : word(first));
    if (last - first >= 2) first = last;
  }
  const std::string final = parts.back();
  parts.pop_back();
  return parts.empty() ? final : join(parts, ", ") + " and " + final;
}

std::string times_in_words(const Cron& cron) {
  const std::string minutes = listed(cron.minutes, kMinute);
  const std::string hours = listed(cron.hours, kHour);
  if (cron.minutes.count() * cron.hours.count() > 4) {
    return (minutes.empty() ? "every minute" : "at minute " + minutes) +
           (hours.empty() ? (minutes.empty() ? "" : " of every hour") : " of hour " + hours);
  }
  Strings times;
  for (int time = 0; time < 24 * 60; ++time) {
    if (cron.hours[time / 60] && cron.minutes[time % 60])
      times.push_back(fmt::format("{:02}:{:02}", time / 60, time % 60));
  }
  return "at " + join(times, " and ");
}

cctz::time_zone zone_named(const std::string& name) {
  cctz::time_zone zone;
  cctz::load_time_zone(name, &zone);
  return zone;
}

using Instant = cctz::time_point<std::chrono::milliseconds>;
Instant instant_of(Timestamp time) { return Instant(std::chrono::milliseconds(time)); }
Timestamp timestamp_of(Instant instant) { return instant.time_since_epoch().count(); }

bool fires_on(const Cron& cron, cctz::civil_day day) {
  const bool by_date = cron.days[day.day()];
  const bool by_weekday = cron.weekdays[(static_cast<size_t>(cctz::get_weekday(day)) + 1) % 7];
  return cron.months[day.month()] && (cron.either_day ? by_date || by_weekday : by_date && by_weekday);
}

}  // namespace

Result<Cron> parse_cron(std::string_view text) {
  constexpr size_t kMaxScheduleBytes = 1000;
  if (text.size() > kMaxScheduleBytes)
    return bad_cron(fmt::format("a schedule has at most {} bytes", kMaxScheduleBytes));
  std::string spelled = replace_all(lowercase(trim(text)), "\t", " ");
  for (const auto& [shorthand, fields] : kShorthands) {
    if (spelled == shorthand) spelled = fields;
  }
  auto words = split(spelled, ' ');
  std::erase(words, "");
  if (words.size() != 5)
    return bad_cron(fmt::format("a schedule has five fields, and this has {}", words.size()));
  Cron cron{.either_day = !words[2].starts_with('*') && !words[4].starts_with('*')};
  cron.minutes = ORCR_TRY(parse_field(words[0], kMinute));
  cron.hours = ORCR_TRY(parse_field(words[1], kHour));
  cron.days = ORCR_TRY(parse_field(words[2], kDay));
  cron.months = ORCR_TRY(parse_field(words[3], kMonth));
  cron.weekdays = ORCR_TRY(parse_field(words[4], kWeekday));
  return cron;
}

std::string in_words(const Cron& cron) {
  const std::string days = listed(cron.days, kDay);
  const std::string weekdays = listed(cron.weekdays, kWeekday);
  const std::string months = listed(cron.months, kMonth);
  std::string words = times_in_words(cron);
  if ((days.empty() && weekdays.empty()) || (cron.either_day && (days.empty() || weekdays.empty()))) {
    words += cron.hours.count() == 24 ? "" : " every day";
  } else if (days.empty() || weekdays.empty()) {
    words += days.empty() ? " on " + weekdays : " on day " + days + " of the month";
  } else {
    words += " on day " + days + " of the month " + (cron.either_day ? "and on " : "if that is ") + weekdays;
  }
  return months.empty() ? words : words + " in " + months;
}

Status check_zone(const std::string& zone) {
  if (cctz::time_zone loaded;
      !zone.starts_with('/') && !contains(zone, "..") && cctz::load_time_zone(zone, &loaded))
    return {};
  return invalid_request("invalid_tz",
                         "there is no time zone " + zone + "; give --tz a name such as Europe/Paris");
}

std::optional<Timestamp> next_fire(const Cron& cron, const std::string& zone_name, Timestamp after) {
  const cctz::time_zone zone = zone_named(zone_name);
  const cctz::civil_minute start(cctz::convert(instant_of(after), zone));
  // The calendar repeats within 40 years, leap days on a given weekday included.
  for (cctz::civil_day day(start); day.year() <= start.year() + 40; ++day) {
    if (!fires_on(cron, day)) continue;
    for (auto minute = std::max(start, cctz::civil_minute(day)); cctz::civil_day(minute) == day; ++minute) {
      if (!cron.hours[minute.hour()] || !cron.minutes[minute.minute()]) continue;
      const auto found = zone.lookup(minute);
      if (found.kind != cctz::time_zone::civil_lookup::SKIPPED && timestamp_of(found.pre) > after)
        return timestamp_of(found.pre);
    }
  }
  return std::nullopt;
}

Result<Timestamp> parse_once(const std::string& text, const std::string& zone, Timestamp now) {
  if (const auto delay = parse_duration(text)) return now + delay->ms;
  std::string spelled(trim(text));
  if (spelled.size() > 10 && (spelled[10] == ' ' || spelled[10] == 't')) spelled[10] = 'T';
  for (const char* format :
       {"%E4Y-%m-%dT%H:%M:%E*S%Ez", "%E4Y-%m-%dT%H:%M%Ez", "%E4Y-%m-%dT%H:%M:%S", "%E4Y-%m-%dT%H:%M"}) {
    Instant instant;
    if (spelled.size() < 16 || !cctz::parse(format, spelled, zone_named(zone), &instant)) continue;
    if (timestamp_of(instant) > now) return timestamp_of(instant);
    return invalid_request("invalid_once_at",
                           local_text(timestamp_of(instant), zone) + " has passed; give a time to come");
  }
  return invalid_request(
      "invalid_once_at",
      "\"" + text + "\" is no time; give a duration such as 30m, or a time such as '2027-01-31 09:00'");
}

std::string local_text(Timestamp time, const std::string& zone) {
  return cctz::format("%a %Y-%m-%d %H:%M:%S %Z", instant_of(time), zone_named(zone));
}

}  // namespace orcr::scheduler
