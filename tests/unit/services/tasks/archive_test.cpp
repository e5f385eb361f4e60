#include "services/tasks/archive.h"

#include <gtest/gtest.h>

#include "common/base/date.h"

namespace orcr::tasks {
namespace {

TEST(Rotation, KeepsTheLatestOfEachKindAndTheLastOfSevenDays) {
  const Timestamp last = parse_date("2027-03-20T23:30Z", DefaultZone::utc).value();
  std::vector<Backup> backups;
  backups.reserve(240);
  for (int hour = 0; hour < 240; ++hour) backups.push_back({stamp_of(last - hours(hour).ms)});
  backups.push_back({stamp_of(last - days(400).ms), BackupKind::manual});

  for (const Backup& old : expired(backups))
    std::erase_if(backups, [&](const Backup& kept) { return kept.stamp == old.stamp; });
  Strings kept;
  for (const Backup& backup : backups) kept.push_back(backup.stamp.substr(4, 7));
  EXPECT_EQ(kept, (Strings{"0320T23", "0320T22", "0320T21", "0320T20", "0320T19", "0320T18", "0319T23",
                           "0318T23", "0317T23", "0316T23", "0315T23", "0314T23", "0213T23"}));
}

}  // namespace
}  // namespace orcr::tasks
