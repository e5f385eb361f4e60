// The adapters and the turn tracker, on recordings of the real providers. They are skipped where those are
// absent.
#include <gtest/gtest.h>

#include "services/agents/providers/provider.h"

namespace orcr::agents {
namespace {

Path recordings() { return "../shared/lab"; }

// Tells what a `wait` would have returned, each time that it would have.
class Replay {
 public:
  explicit Replay(const Provider& provider) : provider_(provider) {}

  void hook(wire::Node payload) {
    take(provider_.read_report({.kind = spool::Kind::native, .text = wire::to_json(payload.raw())}, session));
  }

  void transcript(const Path& file) {
    const std::string text = os::read_file(file).value();
    for (const std::string_view line : lines_of(text)) take(provider_.read_transcript(line, session));
  }

  void pass(int64_t ms) {
    const auto alarm = alarm_of(turn_, minutes(10));
    if (alarm && alarm->ms <= ms) take({{Signal::Kind::alarm}});
  }

  void take(const Signals& signals) {
    for (const Signal& signal : signals) {
      const bool was_blocked = turn_.block.has_value();
      const Step result = step(turn_, signal);
      turn_ = result.next;
      if (result.reply) story.push_back(*result.reply);
      if (turn_.block && (!was_blocked || result.ended)) {
        story.push_back(std::string(name_of(turn_.block->kind)) + "/" +
                        std::string(name_of(turn_.block->by)));
      }
    }
  }

  Strings story;
  Session session;

 private:
  const Provider& provider_;
  Turn turn_;
};

std::vector<wire::Document> records_of(const Path& file) {
  const std::string text = os::read_file(file).value();
  std::vector<wire::Document> records;
  for (const std::string_view line : lines_of(text))
    records.push_back(wire::Document::from_json(line).value());
  return records;
}

TEST(Recordings, OfClaudeCode) {
  if (!os::exists(recordings())) GTEST_SKIP();
  const std::string esc = "unknown/interrupt";
  const std::map<std::string, Strings> stories = {
      {"tool_turn", {"All done."}},
      {"queued_prompts", {"two", "three", "done"}},
      {"background_shell", {"done"}},
      {"background_subagent", {"Parent final."}},
      {"stop_blocked_by_user_hook", {"Second answer."}},
      {"compact_clear_exit", {"done", "done"}},
      {"permission", {"question/permission", "Written."}},
      {"question", {"question/question", "Blue it is."}},
      {"interrupts_then_question",
       {esc, esc, esc, "question/permission", esc, "question/permission", esc, esc, "question/question",
        "done"}},
      {"error_401", {"login/error"}},
      {"not_logged_in", {"login/error"}},
      {"error_429", {"limit/error"}},
      {"error_billing", {"limit/error"}},
      {"error_500", {"unknown/error"}},
      {"sigterm_mid_tool", {}},
  };
  for (const auto& [name, story] : stories) {
    Replay replay(claude_adapter());
    // The recordings have no pulse. It is busy only while the user's hook sends the turn on.
    const bool goes_on = name == "stop_blocked_by_user_hook";
    int64_t clock = 0;
    for (const wire::Document& record :
         records_of(recordings() / "claude/samples/hooks" / (name + ".jsonl"))) {
      if (!goes_on) replay.pass(record["ms"].integer() - std::exchange(clock, record["ms"].integer()) + 300);
      if (record["hook"].is_map()) replay.hook(record["hook"]);
    }
    replay.pass(minutes(1).ms);
    EXPECT_EQ(replay.story, story) << name;
  }
}

TEST(Recordings, OfClaudeCodesTokens) {
  if (!os::exists(recordings())) GTEST_SKIP();
  Replay replay(claude_adapter());
  replay.session.context_window = 200'000;
  replay.transcript(recordings() / "claude/samples/transcripts/tool_turn.jsonl");
  EXPECT_EQ(replay.session.tokens, (Tokens{4200, 14, 60'000}));  // Three records, of two messages.
  EXPECT_EQ(replay.session.context_percent, 16);
}

TEST(Recordings, OfCodex) {
  if (!os::exists(recordings())) GTEST_SKIP();
  const std::map<std::string, std::string> endings = {{"tool_turn_then_quit", "tool said: "},
                                                      {"interrupt", "unknown/interrupt"},
                                                      {"usage_limit", "limit/error"}};
  for (const auto& [name, ending] : endings) {
    Replay replay(codex_adapter());
    for (const wire::Document& record : records_of(recordings() / "codex/samples/hooks" / (name + ".jsonl")))
      replay.hook(record);
    EXPECT_EQ(replay.story, Strings()) << name << ": no hook ends a turn";
    replay.transcript(recordings() / "codex/samples/rollouts" / (name + ".jsonl"));
    ASSERT_EQ(replay.story.size(), 1) << name;
    EXPECT_TRUE(replay.story.front().starts_with(ending)) << replay.story.front();
  }
}

}  // namespace
}  // namespace orcr::agents
