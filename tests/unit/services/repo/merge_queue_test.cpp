#include "services/repo/merge_queue.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace orcr::repo {
namespace {

// A repository in which a change is one letter, and a commit is the letters that it holds.
struct Rehearsal {
  MergeQueue queue;
  std::function<bool(const std::string&)> passes = [](const std::string&) { return true; };
  bool spare = false;
  std::string tip;
  std::deque<queue::Effect> pending;
  std::map<std::string, Landing> answers;
  Strings gated;

  void feed(const queue::Event& event) {
    std::ranges::move(queue.step(event, spare), std::back_inserter(pending));
  }

  // They all wait before any is stacked.
  void join(const std::string& letters) {
    feed(queue::Joined{"?"});
    for (const char letter : letters) feed(queue::Joined{{letter}});
    feed(queue::Left{"?"});
  }

  void perform(const queue::Stack& stack) {
    queue::Stacked stacked{stack.epoch, stack.onto.value_or(tip), {}};
    std::string top = stacked.onto;
    for (const std::string& task : stack.tasks) stacked.placements.push_back({task, top += task, {}});
    feed(stacked);
  }
  void perform(const queue::Gate& gate) {
    gated.push_back(gate.commit);
    feed(queue::Gated{gate.commit, passes(gate.commit), "red " + gate.commit});
  }
  void perform(const queue::Abort& /*abort*/) {}
  void perform(const queue::Move& move) {
    const bool current = move.from == tip;
    if (current) tip = move.commits.back();
    feed(queue::Moved{current, {}});
  }
  void perform(const queue::Answer& answer) { answers[answer.task] = answer.landing; }

  void perform_next() {
    const queue::Effect effect = pending.front();
    pending.pop_front();
    std::visit([this](const auto& each) { perform(each); }, effect);
  }
  template <class Effect>
  void run_until() {
    while (!std::holds_alternative<Effect>(pending.front())) perform_next();
  }
  void run() {
    while (!pending.empty()) perform_next();
  }
};

TEST(MergeQueue, GatesWaitingChangesAsOneBatch) {
  Rehearsal repo;
  repo.join("abc");
  repo.run();
  EXPECT_EQ(repo.gated, Strings{"abc"});
  EXPECT_EQ(repo.answers["b"].commit, "ab");
  EXPECT_TRUE(repo.queue.idle());
}

TEST(MergeQueue, SettlesThirtyTwoWithOneBadInEightRuns) {
  const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEF";
  for (const char bad : letters) {
    Rehearsal repo;
    repo.passes = [bad](const std::string& tree) { return tree.find(bad) == std::string::npos; };
    repo.join(letters);
    repo.run();
    EXPECT_LE(repo.gated.size(), 8U) << bad;
    EXPECT_EQ(repo.tip, replace_all(letters, {&bad, 1}, ""));
    EXPECT_EQ(repo.answers[{bad}].outcome, LandingOutcome::red);
    EXPECT_EQ(repo.answers[{bad}].detail, "red " + letters.substr(0, letters.find(bad) + 1));
  }
}

TEST(MergeQueue, ForgivesAFlake) {
  Rehearsal repo;
  repo.passes = [runs = 0](const std::string&) mutable { return ++runs > 1; };
  repo.join("a");
  repo.run();
  EXPECT_EQ(repo.gated, (Strings{"a", "a"}));
  EXPECT_EQ(repo.tip, "a");
}

TEST(MergeQueue, GatesAheadOnlyWithASpareSlot) {
  for (const bool spare : {false, true}) {
    Rehearsal repo;
    repo.spare = spare;
    repo.join("a");
    repo.run_until<queue::Gate>();
    repo.pending.pop_front();  // It takes its time.
    repo.feed(queue::Joined{"b"});
    repo.run();
    EXPECT_EQ(repo.tip, spare ? "ab" : "");
  }
}

TEST(MergeQueue, GatesAgainOnACommitOfTheUsers) {
  Rehearsal repo;
  repo.join("ab");
  repo.run_until<queue::Move>();
  repo.tip = "U";
  repo.run();
  EXPECT_EQ(repo.gated, (Strings{"ab", "Uab"}));
  EXPECT_EQ(repo.tip, "Uab");
}

TEST(MergeQueue, LetsAChangeLeaveUntilTheBranchIsMoving) {
  Rehearsal repo;
  repo.join("abc");
  repo.run_until<queue::Gate>();
  repo.feed(queue::Left{"b"});
  repo.run_until<queue::Move>();
  repo.feed(queue::Left{"a"});
  repo.run();
  EXPECT_EQ(repo.tip, "ac");
  EXPECT_EQ(repo.answers["b"].outcome, LandingOutcome::withdrawn);
  EXPECT_EQ(repo.answers["a"].outcome, LandingOutcome::landed);
}

}  // namespace
}  // namespace orcr::repo
