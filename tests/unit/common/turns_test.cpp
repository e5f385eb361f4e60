#include "common/service/turns.h"

#include <gtest/gtest.h>

namespace orcr {
namespace {

TEST(Turns, BeginInOrderAsOthersEndAndEachEndsOnce) {
  Loop loop;
  Turns turns(loop, 2);
  std::map<int, Action> begun;
  for (int number = 0; number < 5; ++number)
    turns.take([&, number](const Action& end) { begun[number] = end; });
  EXPECT_EQ(begun.size(), 2);
  begun[1]();
  begun[1]();
  EXPECT_EQ(begun.size(), 3);
  EXPECT_TRUE(begun.contains(2));
}

TEST(Turns, ALongLineOfWorkThatEndsAtOnceNeedsNoStack) {
  Loop loop;
  Turns turns(loop, 1);
  Action end_first;
  int done = 0;
  turns.take([&](const Action& end) { end_first = end; });
  for (int number = 0; number < 200'000; ++number) {
    turns.take([&](const Action& end) {
      ++done;
      end();
    });
  }
  end_first();
  EXPECT_EQ(done, 200'000);
}

TEST(Turns, WorkThatTakesTooLongKeepsNoOtherWaiting) {
  Loop loop;
  Turns turns(loop, 1, millis(1));
  bool second_began = false;
  turns.take([](const Action& /*end*/) {});
  turns.take([&](const Action& end) {
    second_began = true;
    end();
    loop.stop();
  });
  EXPECT_FALSE(second_began);
  loop.run();
  EXPECT_TRUE(second_began);
}

}  // namespace
}  // namespace orcr
