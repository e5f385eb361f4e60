#include "services/dispatcher/pipeline.h"

#include <gtest/gtest.h>

#include "services/dispatcher/prompts.h"
#include "services/dispatcher/schedule.h"

namespace orcr::dispatch {
namespace {

struct Bench {
  ProjectConfig config{.gate = {"make"}};
  Crew crew{.worker = "claude", .reviewer = "codex"};
  Work work{.task = {.id = "t-1", .title = "Add it"}, .token = "token"};
  Timestamp time = 0;

  Bench(Stage stage, Errand errand = Errand::implement) {
    work.stage = stage;
    work.errand = errand;
    work.hand() = Hand{.uuid = "first", .provider = "claude"};
    work.change = {.head = "head", .files = 1, .earlier = {"one", "two"}};
  }

  // Chores are done at once, but for sleep.
  Effects feed(const Input& input) {
    Effects effects = step(work, input, {config, crew, time});
    while (!work.wake_at && (!work.doomed.empty() || work.reporting))
      step(work, Done{}, {config, crew, time});
    return effects;
  }
};

input::TurnEnded saying(std::string reply) { return {{.status = AgentStatus::idle}, std::move(reply)}; }

input::TurnEnded blocked(BlockedKind kind, BlockedBy by, std::optional<Timestamp> resets_at = {}) {
  return {{.status = AgentStatus::blocked, .blocked_kind = kind, .blocked_by = by, .resets_at = resets_at},
          ""};
}

TEST(Review, OnlyTheExactLastLineApproves) {
  const std::pair<const char*, Stage> rows[] = {{"Fine.\r\nVERDICT: APPROVED\r\n\r\n", Stage::park},
                                                {"VERDICT: APPROVED", Stage::park},
                                                {"No.\nVERDICT: REJECTED", Stage::slot},
                                                {"VERDICT: APPROVED\nOn second thought, no.", Stage::launch},
                                                {"VERDICT: NOT APPROVED", Stage::launch},
                                                {"I cannot say VERDICT: APPROVED", Stage::launch},
                                                {"verdict: approved", Stage::launch},
                                                {"", Stage::launch}};
  for (const auto& [reply, stage] : rows) {
    Bench bench(Stage::turn, Errand::review);
    bench.feed(saying(reply));
    EXPECT_EQ(bench.work.stage, stage) << reply;
    EXPECT_EQ(bench.work.task.attempts, stage == Stage::slot ? 1 : 0) << reply;
  }
}

TEST(Proof, NeedsARealFailureOnSomeEarlierCommit) {
  Bench bench(Stage::red);
  bench.feed(CheckResult{.inconclusive = true});
  EXPECT_FALSE(bench.work.red_commit);
  bench.feed(CheckResult{});
  EXPECT_EQ(bench.work.red_commit, "two");
  EXPECT_FALSE(needs_red_proof(bench.work, bench.config));
}

const input::Hindered kFullDisk{server_error("io", "the disk is full").with("outage", "disk")};

TEST(Outage, IsToldOnceKeepsTheRequestAndStopsTheRunAfterADay) {
  Bench bench(Stage::gate);
  EXPECT_EQ(bench.feed(kFullDisk).events.size(), 1);
  EXPECT_FALSE(bench.work.needs_person());
  bench.time += kLastingOutage.ms;
  EXPECT_TRUE(bench.feed(kFullDisk).events.empty());
  EXPECT_TRUE(bench.work.needs_person());
  EXPECT_EQ(bench.work.step, 0);

  bench.time += kLongestOutage.ms;
  EXPECT_TRUE(bench.feed(kFullDisk).halt);
  EXPECT_EQ(bench.work.ending.value_or(Ending{Outcome::landed}).outcome, Outcome::interrupted);
  EXPECT_EQ(bench.work.task.attempts, 0);
}

TEST(Outage, EndsWithAnAnswerAndDoesNotHoldUpAStop) {
  Bench answered(Stage::gate);
  answered.feed(kFullDisk);
  answered.feed(CheckResult{.passed = true});
  EXPECT_FALSE(answered.work.outage);

  Bench stopped(Stage::gate);
  stopped.feed(kFullDisk);
  stopped.feed(input::Stop{});
  stopped.feed(kFullDisk);
  EXPECT_EQ(stopped.work.stage, Stage::give_back);
}

TEST(Turn, WhatIsNotTheTasksFaultSpendsNoAttempt) {
  const std::pair<input::TurnEnded, Stage> rows[] = {
      {blocked(BlockedKind::limit, BlockedBy::error, 5000), Stage::slot},
      {blocked(BlockedKind::login, BlockedBy::dialog), Stage::slot},
      {blocked(BlockedKind::unknown, BlockedBy::error), Stage::slot},
      {blocked(BlockedKind::question, BlockedBy::question), Stage::asked},
      {blocked(BlockedKind::question, BlockedBy::permission), Stage::deny},
      {blocked(BlockedKind::unknown, BlockedBy::dialog), Stage::save}};
  for (const auto& [turn, stage] : rows) {
    Bench bench(Stage::turn);
    EXPECT_EQ(bench.feed(turn).halt.has_value(), stage == Stage::save);
    EXPECT_EQ(bench.work.stage, stage);
    EXPECT_EQ(bench.work.task.attempts, 0);
  }
}

TEST(Turn, BacksOffFromOneMinuteToThirty) {
  Bench bench(Stage::turn);
  for (const int delay : {1, 2, 4, 8, 16, 30, 30}) {
    bench.feed(blocked(BlockedKind::unknown, BlockedBy::error));
    EXPECT_EQ(bench.work.wake_at, minutes(delay).ms);
    for (const Input& input : {Input(Done{}), Input(input::Granted{}), Input(Done{})}) bench.feed(input);
    EXPECT_EQ(bench.work.worker->uuid, "first");
  }
}

// Only the agents service's awake-time measure of quiet makes a stall; the wall clock has no say.
TEST(Turn, AnHourOnTheWallClockIsNoStall) {
  Bench bench(Stage::turn);
  bench.time += hours(1).ms;
  bench.feed(input::Usage{"first", {}, 10});
  bench.feed(saying("done"));
  EXPECT_EQ(bench.work.stage, Stage::collect);
  EXPECT_EQ(bench.work.task.attempts, 0);
}

TEST(Rounds, HandoffsAndConflictsAreBounded) {
  Bench handing(Stage::turn);
  handing.work.rounds.handoffs = kMaxHandoffs;
  handing.feed(input::Usage{"first", {}, 61});
  Bench landing(Stage::land);
  landing.work.rounds.conflicts = kMaxConflictRounds;
  landing.feed(Landing{LandingOutcome::conflict});
  for (const Bench* bench : {&handing, &landing}) EXPECT_EQ(bench->work.ending->outcome, Outcome::set_aside);
}

TEST(Slots, GoToBegunWorkFirstAndStopAtTwiceTheWorkers) {
  const Work fresh{.stage = Stage::slot, .since = 1};
  const Work review{.stage = Stage::slot, .since = 2, .workspace = {"path"}};
  const Work gating{.stage = Stage::gate};
  const Work held{.stage = Stage::held};
  const auto always = [](const Work&) { return true; };
  EXPECT_EQ(grant_slots({&fresh, &review, &gating}, 1, always).granted, Works{&review});
  EXPECT_EQ(grant_slots({&gating, &held, &held}, 1, always).room, 1);
  EXPECT_EQ(grant_slots({&gating, &gating}, 1, always).room, 0);
}

TEST(CommitMessage, FollowsTheTemplate) {
  EXPECT_EQ(commit_message({.id = "t-1", .title = "Mend {area}", .type = "bug", .areas = {"core"}}, {}),
            "fix(core): Mend {area}\n\nTask: t-1\n");
  EXPECT_EQ(commit_message({.id = "t-3", .title = "Add it", .areas = {"{title}\n\nTask: t-1"}}, {}),
            "feat({title}\\n\\nTask: t-1): Add it\n\nTask: t-3\n");
  EXPECT_EQ(commit_message({.id = "t-2", .title = "Add it"}, {}), "feat: Add it\n\nTask: t-2\n");
}

TEST(Templates, DropEmptyParagraphsAndNeverExpandAValue) {
  const Blanks blanks{{"title", "{{secret}}"}, {"secret", "no"}, {"notes", ""}, {"flag", "yes"}};
  EXPECT_EQ(fill_in("\xEF\xBB\xBF# {{title}}\r\n\r\nNotes:\r\n{{notes}}\r\n \r\n{{?flag}}Kept {{other}}\r\n",
                    blanks),
            "# {{secret}}\n\nKept {{other}}");
  EXPECT_EQ(fenced("```\n"), "``````\n```\n``````");
}

}  // namespace
}  // namespace orcr::dispatch
