#include "services/tmux/control_text.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace orcr::tmux {
namespace {

TEST(ControlText, NoWordCanEndItsQuotesOrItsLine) {
  EXPECT_EQ(command_line({"a", "; $x\"\n"}), "\"a\" \"\\073\\040\\044x\\042\\012\" \n");
}

TEST(ControlText, RepliesAreTheSameHoweverTheOutputIsCut) {
  const std::string output =
      "%begin 1 1 0\n%end 1 1 0\n%window-add @1\n%begin 2 7 1\n%end 9 9 1\ntext\n%end 2 7 1\n%begin 3 8 "
      "1\nno\n%error 3 8 1\n";
  const std::vector<CommandReply> expected = {
      {true, false, {}}, {true, true, {"%end 9 9 1", "text"}}, {false, true, {"no"}}};
  EXPECT_TRUE(rc::check([&] {
    ReplyParser parser;
    std::vector<CommandReply> replies;
    for (size_t at = 0, size = 0; at < output.size(); at += size) {
      size = *rc::gen::inRange<size_t>(1, 30);
      for (const CommandReply& reply : parser.feed(output.substr(at, size))) replies.push_back(reply);
    }
    RC_ASSERT(replies == expected);
  }));
}

}  // namespace
}  // namespace orcr::tmux
