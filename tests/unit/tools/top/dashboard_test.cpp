#include <gtest/gtest.h>

#include <clocale>
#include <random>

#include "tools/top/keys.h"
#include "tools/top/layout.h"

namespace orcr::top {
namespace {

class Top : public testing::Test {
 public:
  Top() { std::setlocale(LC_CTYPE, "C.UTF-8"); }

  Agent& add(const std::string& path, const std::string& parent = "") {
    Agent& agent =
        world.agents.emplace_back(Agent{.uuid = "id-" + path, .path = path, .status = AgentStatus::idle});
    agent.created_at = std::ssize(world.agents);
    if (!parent.empty()) std::tie(agent.parent_id, agent.parent_path) = std::pair("id-" + parent, parent);
    return agent;
  }

  static void block(Agent& agent, BlockedBy by, const std::string& detail) {
    std::tie(agent.status, agent.blocked_by, agent.blocked_detail) =
        std::tuple(AgentStatus::blocked, by, detail);
  }

  Strings names() {
    rows = rows_of(world, view);
    settle(world, rows, view);
    Strings listed;
    for (const Row& row : rows) listed.push_back(row.lead + row.name);
    return listed;
  }

  // Gives what the last key did.
  Deed type(std::u32string_view keys) {
    Deed deed;
    for (const Key pressed : keys) {
      names();
      deed = press(pressed, world, rows, view);
    }
    return deed;
  }

  template <class R>
  static R request_in(const Deed& deed) {
    EXPECT_EQ(std::get<Order>(deed).method.name, R::kMethod.name);
    return wire::unpack<R>(std::get<Order>(deed).body.bytes).value();
  }

  World world{.project = Project{"p", "/kit"}, .loaded = true};
  View view;
  Rows rows;
};

TEST_F(Top, TextIsMeasuredInCells) {
  EXPECT_EQ(fitted("日本語", 4), "日… ");
  EXPECT_EQ(fitted("e\u0301\u202Ex\u202C", 3), "e\u0301x ");
  EXPECT_EQ(fitted("\x1b\xff", 6), "\\x1b\uFFFD ");
  EXPECT_EQ(wrapped("one two three\n日本語語", 7), (Strings{"one two", "three", "日本語", "語"}));
  EXPECT_EQ(abbreviated(999) + abbreviated(12'449) + abbreviated(999'950), "99912.4k1.0M");
}

TEST_F(Top, TheTreeShowsPathsAndLineageWithTheBlockedFirst) {
  for (const char* path : {"r/a10", "r/a2", "one/two/three"}) add(path);
  add("r/child", "r/a2");
  block(add("z", "r/a2"), BlockedBy::question, "Why?");
  EXPECT_EQ(names(),
            (Strings{"NEEDS YOU", "z", "ALL", "one/two/three", "r/", "├─a2", "│ └─↳ child", "└─a10", "z"}));
  EXPECT_EQ(view.index, 1);
  type(U"jjjjhhhh");
  EXPECT_EQ(names(), (Strings{"NEEDS YOU", "z", "ALL", "one/two/three", "r/ [+2]", "z"}));
  type(U"/A1\n");
  EXPECT_EQ(names(), (Strings{"r/a10"}));
}

TEST_F(Top, ATaskIsListedOnceAndStaysSelectedAsItMoves) {
  view.page = Page::swarm;
  world.swarm.workers = {{.task = "t-1", .stage = "gate"}, {.task = "t-2", .stage = "question"}};
  world.swarm.needs = {{"question", "t-2", "Why?", ""}};
  EXPECT_EQ(names(), (Strings{"NEEDS YOU", "t-2", "WORKERS", "t-1"}));
  type(U"j");
  world.swarm = {.workers = {{.task = "t-3"}, {.task = "t-4"}}, .merge_queue = {{.task = "t-1"}}};
  EXPECT_EQ(request_in<WorkCancel>(type(U"xy")).ids, Strings{"t-1"});
}

TEST_F(Top, AnAnswerReachesOnlyWhatWasAskedAbout) {
  add("b");
  type(U"x");
  world.agents.front().uuid = "another at that path";
  EXPECT_EQ(request_in<AgentKill>(type(U"y")).targets, Strings{"id-b"});

  block(world.agents.front(), BlockedBy::permission, "ls");
  EXPECT_EQ(request_in<AgentAnswer>(type(U"gan")).allow, false);
  type(U"a");
  world.agents.front().blocked_detail = "rm -r .";
  EXPECT_TRUE(std::holds_alternative<std::monostate>(type(U"y")));
}

TEST_F(Top, APasteIsOnlyEverText) {
  add("a");
  const auto pasted = [](const std::u32string& text) {
    return Key{key::paste_begins} + text + Key{key::paste_ends};
  };
  type(pasted(U"x"));
  EXPECT_FALSE(view.prompt);
  type(U"x" + pasted(U"y"));
  EXPECT_TRUE(view.prompt);
  const Deed sent = type(U"ns" + pasted(U"1\n日本") + Key{key::backspace} + U"\n");
  EXPECT_EQ(request_in<AgentSend>(sent).prompt, "1\n日");
}

TEST_F(Top, EveryPictureFitsAndIsHarmless) {
  const std::string odd = "\x1b]2;x\a 日本語😀\xC2\x9B\xFF\t\r\n" + repeated("wide 語 ", 40);
  for (int number = 0; number < 40; ++number) add(fmt::format("g{}/a{}", number % 3, number)).model = odd;
  block(world.agents[7], BlockedBy::question, odd);
  world.swarm = {.state = RunState::running,
                 .swarms = {{.branch = odd, .workers = 2}},
                 .workers = {{.task = odd, .title = odd, .stage = "gate", .agent = "g0/a0"}},
                 .needs = {{"held", "t-1", odd, odd}}};
  world.backlog = {5, 2, 1, 1, 9};
  world.log = {{.task = odd, .message = odd}};
  std::tie(world.detail_id, world.detail, world.trouble) = std::tuple("t-1", odd, odd);

  std::mt19937 random(1);
  const std::u32string_view keys = U"jjjkgG hl\t\tz?/asx語\n\x1b\x1b";
  for (int step = 0; step < 1500; ++step) {
    type(keys.substr(random() % keys.size(), 1));
    names();
    const Size size{1 + static_cast<int>(random() % 150), 1 + static_cast<int>(random() % 30)};
    const Picture picture = compose(world, rows, view, size, 0);
    ASSERT_EQ(std::ssize(picture.lines), size.height);
    for (const Line& line : picture.lines) {
      ASSERT_EQ(width_of(line), size.width);
      for (const Span& span : line) ASSERT_EQ(span.text, escape_controls(span.text));
    }
  }
}

}  // namespace
}  // namespace orcr::top
