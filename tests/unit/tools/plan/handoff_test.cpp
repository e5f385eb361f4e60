#include <gtest/gtest.h>

#include "tools/plan/sources.h"

namespace orcr::plan_tool {
namespace {

TEST(Yaml, AStrayCommaIsRefusedWithItsLine) {
  const auto documents = read_yaml({"HANDOFF.yaml", "next: a\n---\n\n ,- b\n"});
  ASSERT_FALSE(documents);
  EXPECT_TRUE(documents.error().message.starts_with("HANDOFF.yaml: line 4")) << documents.error().message;
  EXPECT_EQ(read_yaml({"HANDOFF.yaml", "---\n---\na: b\n...\n---\n"}).value().size(), 3);
}

}  // namespace
}  // namespace orcr::plan_tool
