#include "common/base/date.h"

#include <gtest/gtest.h>

namespace orcr {
namespace {

std::string read_date(const char* text) {
  const auto time = parse_date(text, DefaultZone::utc);
  return time ? to_rfc3339(*time) : time.error().message;
}

TEST(Date, EverySpellingGivesTheSameTime) {
  for (const char* text :
       {"2027-01-24T21:30:00Z", "2027-01-24t21:30:00z", " 2027-01-24 21:30 ", "2027-01-24T13:30:00-08:00",
        "2027-01-25T03:00:00+0530", "2027-01-24 22:30:00+01", "2027/1/24 9:30 PM", "1/24/2027, 9:30:00 PM",
        "24/01/2027 21:30", "24.01.2027 21:30", "Sun, 24 Jan 2027 21:30:00 GMT", "January 24, 2027 21:30 UTC",
        "2027-01-24 13:30:00 -0800 PST", "20270124T213000Z"}) {
    EXPECT_EQ(read_date(text), "2027-01-24T21:30:00.000Z") << text;
  }
  EXPECT_EQ(read_date("2027-01-24"), "2027-01-24T00:00:00.000Z");
  EXPECT_EQ(read_date("2027-01-24T21:30:00.123456789Z"), "2027-01-24T21:30:00.123Z");
}

TEST(Date, WhatIsNotCertainIsRefused) {
  EXPECT_NE(read_date("01/02/2027").find("ambiguous"), std::string::npos);
  for (const char* text : {"", "soon", "2027-02-30", "1/2/27", "2027-01-24 25:00", "2027-01-24 21:30 PST"}) {
    EXPECT_NE(read_date(text).find("is not a date"), std::string::npos) << text;
  }
}

}  // namespace
}  // namespace orcr
