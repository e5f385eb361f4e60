#include "services/scheduler/cron.h"

#include <cctz/time_zone.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "common/base/text.h"

namespace orcr::scheduler {
namespace {

Timestamp utc(const std::string& text) { return parse_once(text, "UTC", 0).value(); }

Strings fires(const char* schedule, const char* zone, const char* from, int count) {
  Strings times;
  for (Timestamp time = utc(from); count-- > 0;) {
    time = next_fire(parse_cron(schedule).value(), zone, time).value_or(0);
    times.push_back(local_text(time, zone));
  }
  return times;
}

TEST(Cron, SkipsATimeThatDoesNotExistAndNeverRepeatsOne) {
  EXPECT_EQ(fires("30 2 * * *", "America/New_York", "2027-03-13 00:00", 2),
            (Strings{"Sat 2027-03-13 02:30:00 EST", "Mon 2027-03-15 02:30:00 EDT"}));
  EXPECT_EQ(fires("30 2 * * *", "America/New_York", "2027-11-07 00:00", 2),
            (Strings{"Sun 2027-11-07 02:30:00 EST", "Mon 2027-11-08 02:30:00 EST"}));
  EXPECT_EQ(fires("30 1 * * *", "America/New_York", "2027-11-07 00:00", 2),
            (Strings{"Sun 2027-11-07 01:30:00 EDT", "Mon 2027-11-08 01:30:00 EST"}));
}

TEST(Cron, EitherDayFieldMatchesWhenBothAreRestricted) {
  EXPECT_EQ(fires("0 0 5 * FRI", "UTC", "2027-01-04 00:00", 2),
            (Strings{"Tue 2027-01-05 00:00:00 UTC", "Fri 2027-01-08 00:00:00 UTC"}));
  EXPECT_EQ(fires("0 0 29 feb *", "UTC", "2027-01-04 00:00", 1), Strings{"Tue 2028-02-29 00:00:00 UTC"});
  EXPECT_FALSE(next_fire(parse_cron("0 0 30 2 *").value(), "UTC", 0));
}

TEST(Cron, IsSaidInWords) {
  const std::map<std::string, std::string> words = {
      {"* * * * *", "every minute"},
      {"*/15 * * * *", "at minute 0, 15, 30 and 45 of every hour"},
      {" 30\t2 * * mon-FRI", "at 02:30 on Monday to Friday"},
      {"@daily", "at 00:00 every day"},
      {"0 9-17 1 jan,jul 7",
       "at minute 0 of hour 9 to 17 on day 1 of the month and on Sunday in January and July"},
  };
  for (const auto& [schedule, said] : words) EXPECT_EQ(in_words(parse_cron(schedule).value()), said);
}

TEST(Cron, RefusesWhatIsNone) {
  for (const char* bad : {"", "* * * *", "* * * * * *", "60 * * * *", "* * 0 * *", "5-1 * * * *",
                          "*/0 * * * *", "1,,2 * * * *", "@reboot"}) {
    EXPECT_FALSE(parse_cron(bad)) << bad;
  }
}

// The model walks real minutes, and fires on a matching local one that it has not seen before.
TEST(Cron, AgreesWithAMinuteByMinuteModelAcrossClockChanges) {
  const std::vector<std::pair<std::string, std::string>> changes = {
      {"America/New_York", "2027-03-13 12:00"}, {"America/New_York", "2027-11-06 12:00"},
      {"Europe/Paris", "2027-10-30 12:00"},     {"Australia/Lord_Howe", "2027-04-03 00:00"},
      {"America/Santiago", "2027-09-04 12:00"}, {"Pacific/Apia", "2011-12-29 20:00"},
      {"Asia/Kathmandu", "2027-12-31 00:00"}};
  EXPECT_TRUE(rc::check([&] {
    const auto [zone_name, day] = *rc::gen::elementOf(changes);
    const std::string schedule = *rc::gen::element<std::string>("*", "0", "30", "*/20", "15,45") + " " +
                                 *rc::gen::element<std::string>("*", "0", "1", "2", "1-3", "23") + " " +
                                 *rc::gen::element<std::string>("*", "1-10", "30") + " * " +
                                 *rc::gen::element<std::string>("*", "0", "5-6");
    const Cron cron = parse_cron(schedule).value();
    cctz::time_zone zone;
    RC_ASSERT(cctz::load_time_zone(zone_name, &zone));

    const Timestamp start = utc(day);
    std::set<cctz::civil_minute> seen;
    auto next = next_fire(cron, zone_name, start - 1);
    for (Timestamp time = start; time < start + hours(30).ms; time += minutes(1).ms) {
      const cctz::civil_minute local(
          cctz::convert(std::chrono::system_clock::from_time_t(time / 1000), zone));
      const bool by_date = cron.days[local.day()];
      const bool by_weekday =
          cron.weekdays[(static_cast<size_t>(cctz::get_weekday(cctz::civil_day(local))) + 1) % 7];
      const bool matches = cron.minutes[local.minute()] && cron.hours[local.hour()] &&
                           (cron.either_day ? by_date || by_weekday : by_date && by_weekday);
      RC_ASSERT((matches && seen.insert(local).second) == (next == time));
      if (next == time) next = next_fire(cron, zone_name, time);
    }
  }));
}

}  // namespace
}  // namespace orcr::scheduler
