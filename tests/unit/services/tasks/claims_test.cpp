#include <fmt/format.h>

#include "services/tasks/candidates.h"
#include "tests/unit/services/tasks/scratch_store.h"

namespace orcr::tasks {
namespace {

class Dispatching : public testing::Test, public ScratchStore {
 protected:
  Candidates next(TaskCandidates request) {
    request.project = project;
    return ranking_.candidates(tasks, request).value();
  }

  Strings next_titles(const TaskCandidates& request) {
    Strings titles;
    for (const Task& task : next(request).tasks) titles.push_back(task.title);
    return titles;
  }

  Claim take(const std::string& id, const std::string& owner = "orcr") {
    return run(claim, TaskClaim{.id = id, .owner = owner}).value();
  }

  bool holds(const Claim& held) {
    return run(report, TaskReport{.id = held.task.id, .token = held.token}).has_value();
  }

 private:
  Ranking ranking_;
};

TEST_F(Dispatching, CandidatesGoByPriorityThenChainThenAge) {
  const std::string old = add("old");
  const std::string head = add("head");
  add("young");
  add("urgent", {.priority = 0});
  add("second", {.after = {head}});
  EXPECT_EQ(next_titles({.limit = 9}), (Strings{"urgent", "head", "old", "young"}));

  const std::string epic = add("epic", {.type = "epic", .after = {old}});
  add("two", {.parent = epic, .after = {add("one", {.parent = epic})}});
  EXPECT_EQ(next_titles({.limit = 3}), (Strings{"urgent", "old", "head"}));
}

// Far enough that the walks go on in memory.
TEST_F(Dispatching, LongChainsAreMeasuredThroughEpicsAndCheckedForCycles) {
  const auto chain = [](const std::string& name, int length, const std::string& fields) {
    std::string lines;
    for (int link = 1; link <= length; ++link) {
      lines += fmt::format(R"({{"id":"{0}{1}","title":"{0}","depends_on":["{0}{2}"]{3}}})", name, link,
                           link - 1, fields) +
               "\n";
    }
    return lines;
  };
  ASSERT_TRUE(import(chain("long", 1199, "") + chain("a", 600, "") + chain("b", 600, R"(,"parent":"epic")") +
                     chain("longest", 1201, "") +
                     R"({"id":"epic","title":"epic","type":"epic","depends_on":["a600"]})"));
  EXPECT_EQ(next_titles({.limit = 9}), (Strings{"longest", "a", "long"}));
  EXPECT_TRUE(edit("long1", {.after = {"epic"}}));
  EXPECT_EQ(edit("a1", {.after = {"long1199"}}).error().detail("reason"), "cycle");
}

TEST_F(Dispatching, CandidatesKeepToTheirScopeAndOutOfBusyAreas) {
  const std::string epic = add("epic", {.type = "epic", .metadata = {{"branch", "feature"}}});
  add("a1", {.parent = epic, .areas = {"a"}});
  add("a2", {.areas = {"a"}, .labels = {"x"}});
  const std::string chosen = add("b", {.areas = {"b"}});
  add("c2", {.areas = {"c"}});
  take(add("c1", {.areas = {"c"}}), "user:ann");
  EXPECT_EQ(next_titles({.limit = 9, .busy_areas = {"b"}, .owner = "orcr"}), Strings{"a1"});
  EXPECT_EQ(next_titles({.scope = {.label = "x"}, .limit = 9}), Strings{"a2"});
  EXPECT_EQ(next_titles({.scope = {.ids = {chosen, "unknown"}}, .limit = 9}), Strings{"b"});
  EXPECT_EQ(next({.scope = {.epic = epic}}).tasks.at(0).branch, "feature");
}

TEST_F(Dispatching, TheEarliestDeferralIsTold) {
  const Timestamp soon = now() + hours(1).ms;
  add("later", {.deferred_until = soon + 1});
  add("sooner", {.deferred_until = soon});
  EXPECT_EQ(next({}).next_deferral, soon);
  EXPECT_TRUE(next({}).tasks.empty());
}

TEST_F(Dispatching, AttemptsOutlastAReleaseButNotAPersonsRequeue) {
  const std::string id = add("work");
  const Claim first = take(id);
  ASSERT_TRUE(run(report, TaskReport{.id = id,
                                     .token = first.token,
                                     .spend_attempt = true,
                                     .evidence = {{"gate", false, "red", 1}},
                                     .tokens = 70,
                                     .status = TaskStatus::open}));
  const Claim second = take(id);
  EXPECT_FALSE(holds(first));
  EXPECT_EQ(second.task.attempts, 1);
  EXPECT_EQ(second.task.evidence.value().at(0).text, "red");

  const Task renewed = edit(id, {.status = TaskStatus::open}).value().tasks.at(0);
  EXPECT_FALSE(holds(second));
  EXPECT_EQ(std::tie(renewed.attempts, renewed.tokens, renewed.budget_tokens), std::tuple(0, 70, 0));
}

TEST_F(Dispatching, ARunningTaskIsRequeuedWhenItsBranchOrEdgesChange) {
  const std::string epic = add("epic", {.type = "epic"});
  const std::string id = add("work", {.parent = epic});
  const Claim first = take(id);
  ASSERT_TRUE(edit(id, {.title = "renamed", .metadata = {{"tdd", "off"}}}));
  EXPECT_TRUE(holds(first));
  ASSERT_TRUE(edit(epic, {.metadata = {{"branch", "next"}}}));
  EXPECT_FALSE(holds(first));

  const Claim second = take(id);
  EXPECT_EQ(second.task.branch, "next");
  ASSERT_TRUE(edit(id, {.after = {add("first")}}));
  EXPECT_FALSE(holds(second));
  EXPECT_EQ(shown(id).status, TaskStatus::open);
}

TEST_F(Dispatching, AnEpicWithACommandWaitsForItsResult) {
  const std::string outer = add("outer", {.type = "epic"});
  const std::string epic = add("epic", {.acceptance = "Cmd: make", .type = "epic", .parent = outer});
  const std::string child = add("child", {.parent = epic});
  EXPECT_FALSE(run(settle_epic, TaskSettleEpic{.id = epic, .run = {.ok = true}}));
  ASSERT_TRUE(edit(child, {.status = TaskStatus::closed}));
  ASSERT_EQ(next({}).finished_epics.size(), 1);

  EXPECT_EQ(run(settle_epic, TaskSettleEpic{.id = epic}).value().task.status, TaskStatus::blocked);
  EXPECT_TRUE(next({}).finished_epics.empty());
  ASSERT_TRUE(edit(epic, {.status = TaskStatus::open}));
  ASSERT_EQ(next({}).finished_epics.size(), 1);
  ASSERT_TRUE(run(settle_epic, TaskSettleEpic{.id = epic, .run = {.ok = true}}));
  EXPECT_EQ(shown(outer).status, TaskStatus::closed);
}

}  // namespace
}  // namespace orcr::tasks
