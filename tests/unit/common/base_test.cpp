#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "common/base/text.h"
#include "common/base/time.h"
#include "common/os/process.h"
#include "common/protocol/agent_path.h"

namespace orcr {
namespace {

TEST(Durations, AreOnePositiveNumberAndAUnit) {
  EXPECT_EQ(parse_duration("90s").value(), seconds(90));
  EXPECT_EQ(to_string(parse_duration("120m").value()), "2h");
  for (const char* bad :
       {"", "5", "s", "0s", "-1s", "1.5h", "1h30m", "1 s", "1S", "99999999999999999999d", "40000d"}) {
    EXPECT_FALSE(parse_duration(bad)) << bad;
  }
}

TEST(Text, ControlsCannotReachATerminal) {
  EXPECT_EQ(escape_controls("a\x1b[2J\n\t\xc2\x9bé"), R"(a\x1b[2J\n\t\x9bé)");
  EXPECT_EQ(head_of("aé", 2), "a");
  EXPECT_EQ(tail_of("éa", 2), "a");
}

TEST(Text, AQuotedWordReachesTheShellsCommandUnchanged) {
  EXPECT_TRUE(rc::check([](const std::string& word) {
    RC_PRE(!contains(word, std::string_view("\0", 1)));
    RC_ASSERT(os::run({.argv = {"sh", "-c", "printf %s " + shell_quote(word)}}).value().out == word);
  }));
}

TEST(AgentPaths, PatternsAreAnchoredAndBySegment) {
  const struct {
    const char* pattern;
    const char* path;
    bool matches;
  } rows[] = {{"a", "a", true},       {"a", "a/b", false},     {"*", "a", true},
              {"*", "a/b", false},    {"a/**", "a", false},    {"a/**", "a/b/c", true},
              {"**/c", "c", false},   {"**/c", "c/c/c", true}, {"a/*/c", "a/b/c", true},
              {"b/*", "a/b/c", false}};
  for (const auto& row : rows)
    EXPECT_EQ(agent_path::matches(row.pattern, row.path), row.matches) << row.pattern << " " << row.path;
}

TEST(AgentPaths, AreRelativeToTheScopeAndBounded) {
  const auto create = [](const std::string& path) {
    const auto created = agent_path::for_creation("s", std::nullopt, path);
    return created ? *created : created.error().detail("reason");
  };
  EXPECT_EQ(create("a"), "s/a");
  EXPECT_EQ(create("/a"), "a");
  EXPECT_EQ(create("../a"), "invalid_segment");
  EXPECT_EQ(create("1/2/3/4/5/6/7/8"), "path_too_deep");
  EXPECT_EQ(create(join(Strings(4, std::string(64, 'x')), "/")), "path_too_long");
  EXPECT_EQ(create("/unmanaged/a"), "reserved_name");
}

}  // namespace
}  // namespace orcr
