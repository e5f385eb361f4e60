#include "common/protocol/acceptance.h"

#include <gtest/gtest.h>

namespace orcr {
namespace {

Strings broken_rules(const Task& task) {
  Strings rules;
  for (const Finding& finding : lint(task)) rules.push_back(finding.rule);
  return rules;
}

TEST(Acceptance, KeysCountAtTheStartOfALineOrAfterABar) {
  const Acceptance parsed = parse_acceptance(
      "Run the Cmd: below\r\nTest: tests/a.rs:adds | Cmd: make | tail -1 || true | Assert: a | b\r\n  Read: "
      "src/a.rs:add");
  EXPECT_EQ(parsed.tests, Strings{"tests/a.rs:adds"});
  EXPECT_EQ(parsed.command(), "make | tail -1 || true");
  EXPECT_EQ(parsed.asserts, Strings{"a | b"});
  EXPECT_EQ(parsed.test_files(), Strings{"tests/a.rs"});
  EXPECT_EQ(parsed.source_files(), Strings{"src/a.rs"});
}

TEST(Acceptance, SeveralCommandsMustAllPass) {
  EXPECT_EQ(parse_acceptance("Cmd: a # first\nCmd: b").command(), "(\na # first\n) && (\nb\n)");
  EXPECT_EQ(parse_acceptance("Cmd:").command(), std::nullopt);
}

TEST(Lint, AdvisesOnlyWhereARuleIsBroken) {
  Task task{.title = "Handle a command", .estimate = 7};
  EXPECT_EQ(broken_rules(task), (Strings{"missing_test", "missing_cmd", "missing_assert", "missing_read"}));
  task.acceptance = "Test: t.py:a, t.py:b | Cmd: x | Assert: y | Read: t.py a.py, b.py:f, c/d, `e.py`";
  EXPECT_EQ(broken_rules(task), Strings{});
  task.acceptance += "\nRead: f.py\nTest: u.py:c";
  task.title = "Parse AND print";
  task.estimate = 8;
  EXPECT_EQ(broken_rules(task),
            (Strings{"long_estimate", "many_test_files", "many_source_files", "and_in_title"}));
  task.type = "epic";
  EXPECT_EQ(broken_rules(task), Strings{});
}

}  // namespace
}  // namespace orcr
