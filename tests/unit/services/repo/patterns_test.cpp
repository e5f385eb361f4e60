#include "services/repo/patterns.h"

#include <gtest/gtest.h>

namespace orcr::repo {
namespace {

TEST(Patterns, AreTakenFromTheRoot) {
  const struct {
    const char* pattern;
    const char* path;
    bool beneath;
    bool anywhere;
  } rows[] = {{"target", "target/debug/app", true, true},
              {"target", "src/target/mod.rs", false, true},
              {"target", "targets", false, false},
              {"/orcr.json", "sub/orcr.json", false, false},
              {"**/node_modules", "node_modules/a", true, true},
              {"**/node_modules", "web/app/node_modules/a", true, true},
              {"ci/*.sh", "ci/deep/run.sh", false, false},
              {"ci/", "ci/deep/run.sh", true, true},
              {"a/**", "a", false, false},
              {"a/**/**", "a/b", true, true},
              {"a/**/b/c/**/d", "a/b/b/c/d/e", true, true},
              {"**/**/**/**/**/**/**/**/**/**/**/**/**/**/**/**/**/**/**/**/x",
               "a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a", false, false},
              {".env*", ".env.local", true, true},
              {"", "anything", false, false}};
  for (const auto& row : rows) {
    EXPECT_EQ(is_beneath(row.pattern, row.path), row.beneath) << row.pattern << " " << row.path;
    EXPECT_EQ(matches_anywhere(row.pattern, row.path), row.anywhere) << row.pattern << " " << row.path;
  }
}

TEST(Scripts, AreWhatACommandRunsAndNotItsArguments) {
  const std::pair<const char*, Strings> rows[] = {
      {"./gate.sh", {"gate.sh"}},
      {"sh gate.sh", {"gate.sh"}},
      {"CI=1 timeout 60s bash -eu 'scripts/check.sh' src/main.c", {"scripts/check.sh"}},
      {"make && /usr/bin/python3 tools/lint.py | tail -1", {"tools/lint.py"}},
      {"cd web && ./test", {"test", "web/test"}},
      {". \"$(dirname \"$0\")/lib.sh\"\r\n\"$ROOT/ci/run\"", {"lib.sh", "ci/run"}},
      {"pytest tests/test_dates.py", {}},
      {"cargo test --workspace", {}}};
  for (const auto& [command, scripts] : rows) EXPECT_EQ(scripts_run_by(command), scripts) << command;
}

}  // namespace
}  // namespace orcr::repo
