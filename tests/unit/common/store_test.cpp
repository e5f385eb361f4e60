#include "common/service/store.h"

#include <gtest/gtest.h>

#include "common/base/random.h"

namespace orcr {
namespace {

constexpr auto kCarMigrations = std::to_array<std::string_view>(
    {"CREATE TABLE cars (name TEXT)", "ALTER TABLE cars ADD COLUMN seats INTEGER DEFAULT 4"});

class StoreTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(os::make_directories(folder)); }
  void TearDown() override { os::remove_tree(folder); }

  [[nodiscard]] Result<std::unique_ptr<Store>> open(size_t version) const {
    return Store::open(folder / "cars.db", Migrations(kCarMigrations).first(version));
  }

  static Status add(Store& store, const std::string& name, bool fails = false) {
    return store.write([&]() -> Status {
      store.db().run("INSERT INTO cars (name) VALUES (?)", {name});
      store.emit("car.added", name, {});
      return fails ? Status(not_found("no")) : Status();
    });
  }

  Path folder = Path(testing::TempDir()) / ("orcr-" + random_word(8));
};

TEST_F(StoreTest, KeepsWhatWasCommittedThroughAMigration) {
  {
    const auto store = open(1).value();
    EXPECT_TRUE(add(*store, "kept"));
    store->commit();
    EXPECT_TRUE(add(*store, "never committed"));
  }
  EXPECT_EQ(open(2).value()->db().all<std::string>("SELECT name || seats FROM cars"), Strings{"kept4"});
  EXPECT_EQ(open(1).error().detail("cause"), "store_version_mismatch");
}

TEST_F(StoreTest, AFailedUnitTakesOnlyItsOwnWritesAndEventsWithIt) {
  const auto store = open(1).value();
  EXPECT_TRUE(add(*store, "a"));
  EXPECT_FALSE(add(*store, "b", true));
  store->commit();
  EXPECT_EQ(store->db().all<std::string>("SELECT name FROM cars"), Strings{"a"});
  const JournalAppend events = store->unsent_events().value_or(JournalAppend{});
  ASSERT_EQ(events.entries.size(), 1);
  store->mark_sent(events);
  EXPECT_FALSE(store->unsent_events());
}

}  // namespace
}  // namespace orcr
