#include "services/memory/bank.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "common/base/random.h"

namespace orcr::memory {
namespace {

class Remembering : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(folder_);
    store_ = std::move(*Store::open(folder_ / "memory.db", kMigrations));
    bank.emplace(*store_);
  }
  void TearDown() override { os::remove_tree(folder_); }

  Memory add(const std::string& text, int day = 0, bool pin = false) {
    return bank->add({.project = project, .text = text, .pin = pin}, days(day).ms).value().memory;
  }

  static Strings texts(const Memories& found) {
    Strings all;
    for (const Memory& memory : found.memories) all.push_back(memory.text);
    return all;
  }

  Strings recall(const std::string& text, int day) {
    return texts(bank->search({project, text}, days(day).ms));
  }

  const Project project{"p1"};
  std::optional<Bank> bank;

 private:
  Path folder_ = Path(testing::TempDir()) / ("orcr-memory-" + new_uuid());
  std::unique_ptr<Store> store_;
};

TEST_F(Remembering, ConfidenceHalvesEveryThirtyDaysAndRisesWhenLearnedAgain) {
  const Memory first = add("Flush the cache");
  EXPECT_DOUBLE_EQ(bank->list({project}, days(60).ms).memories.at(0).confidence, first.confidence / 4);
  const Memory again = add("flush  the cache.");
  EXPECT_EQ(again.id, first.id);
  EXPECT_GT(again.confidence, first.confidence);
}

TEST_F(Remembering, RecallWeighsRelevanceByConfidence) {
  add("cache pinned", 0, true);
  add("cache old");
  add("cache fresh", 90);
  add("unrelated", 90);
  EXPECT_EQ(recall("the caches", 90), (Strings{"cache pinned", "cache fresh", "cache old"}));
  add("cache eviction", 90);
  EXPECT_EQ(recall("evicting a cache", 90).at(0), "cache eviction");
}

TEST_F(Remembering, ConsolidationLosesNoMeaning) {
  const Strings distinct{"Use tabs, not spaces",
                         "Use spaces, not tabs",
                         "Run migrations inside a transaction",
                         "Never run migrations inside a transaction",
                         "The test server listens on port 8080",
                         "The test server listens on port 8081",
                         "Run cargo fmt before committing code"};
  for (const std::string& text : distinct) add(text, 200);
  add("Always run cargo fmt before committing", 200);
  add("Long forgotten");
  add("Long pinned", 0, true);

  const Consolidation planned = bank->consolidate({project, true}, days(200).ms);
  EXPECT_EQ(bank->list({project}, 0).memories.size(), 10);
  const Consolidation done = bank->consolidate({project}, days(200).ms);
  EXPECT_EQ(wire::to_json(done), wire::to_json(planned));
  Strings left = texts(bank->list({project}, 0));
  EXPECT_EQ(std::erase(left, "Long pinned"), 1);
  EXPECT_TRUE(std::ranges::is_permutation(left, distinct));
  EXPECT_EQ(bank->search({project, "fmt"}, 0).memories.at(0).times_learned, 2);
}

TEST_F(Remembering, OnlyMarkedLinesOfAReplyAreLearned) {
  const Memories learned = bank->learn({project,
                                        "Done. I write [MEMORY] lines.\r\n"
                                        "[MEMORY] type=gotcha tags=a, b: see: the docs\r\n"
                                        "- [MEMORY] plain: text\n[MEMORY] type=lesson:\n"},
                                       0);
  EXPECT_EQ(texts(learned), (Strings{"see: the docs", "plain: text"}));
  EXPECT_EQ(learned.memories.at(0).type, MemoryType::gotcha);
  EXPECT_EQ(learned.memories.at(0).tags, (Strings{"a", "b"}));
}

}  // namespace
}  // namespace orcr::memory
