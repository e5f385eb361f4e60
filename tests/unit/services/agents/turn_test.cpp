#include "services/agents/turn.h"

#include <gtest/gtest.h>

namespace orcr::agents {
namespace {

using enum Signal::Kind;
using Status = AgentStatus;

Signal beat(Pulse value) { return {.kind = pulse, .pulse = value}; }
Signal asks(BlockedBy by) { return {.kind = blocked, .block = Block{.by = by}}; }
Signal fails() { return {.kind = failed, .block = Block{}}; }

struct Played {
  Turn turn;
  Strings replies;
};

// An `alarm` is played only where the tracker has asked for one.
Played play(const Signals& signals) {
  Played played{step({}, {ready}).next, {}};
  for (const Signal& signal : signals) {
    if (signal.kind == alarm && !alarm_of(played.turn, minutes(10))) continue;
    const Step result = step(played.turn, signal);
    played.turn = result.next;
    if (result.reply) played.replies.push_back(*result.reply);
  }
  return played;
}

TEST(Turn, FollowsItsSignals) {
  const Signal stop{.kind = stopped, .text = "a"};
  const Signal done{.kind = finished, .text = "a"};
  const struct {
    const char* why;
    Signals signals;
    Status status;
    Strings replies;
  } rows[] = {
      {"a prompt means work before it has a receipt", {{sent}}, Status::working, {}},
      {"an end before the receipt is not this prompt's", {{sent}, done}, Status::working, {}},
      {"a whole turn", {{sent}, {accepted}, done}, Status::idle, {"a"}},
      {"an earlier turn's end leaves a later prompt owed",
       {{sent}, {accepted}, {sent}, done},
       Status::working,
       {"a"}},
      {"a stop alone is only a candidate",
       {{accepted}, beat(Pulse::busy), stop, {alarm}},
       Status::working,
       {}},
      {"a lasting idle confirms it", {{accepted}, stop, beat(Pulse::idle), {alarm}}, Status::idle, {"a"}},
      {"a tool after a stop reopens the turn",
       {{accepted}, stop, {woke}, beat(Pulse::busy), {alarm}},
       Status::working,
       {}},
      {"idle without a stop is no success", {{accepted}, beat(Pulse::idle), {alarm}}, Status::blocked, {}},
      {"an error is no reply", {{accepted}, {said, "", "a"}, fails()}, Status::blocked, {}},
      {"a send clears an error", {{accepted}, fails(), {sent}}, Status::working, {}},
      {"an interrupt that makes way for a prompt blocks nothing",
       {{accepted}, {sent}, fails()},
       Status::working,
       {}},
      {"no receipt is no success", {{sent}, {.kind = not_accepted, .block = Block{}}}, Status::blocked, {}},
      {"a dialog blocks even with a prompt on its way",
       {{sent}, asks(BlockedBy::dialog)},
       Status::blocked,
       {}},
      {"a dialog without a hook shows in the pulse",
       {{accepted}, beat(Pulse::waiting), {alarm}},
       Status::blocked,
       {}},
      {"and ends with it",
       {{accepted}, asks(BlockedBy::permission), beat(Pulse::waiting), beat(Pulse::busy)},
       Status::working,
       {}},
      {"or with a pulse that comes to rest",
       {{accepted}, beat(Pulse::busy), asks(BlockedBy::permission), beat(Pulse::idle)},
       Status::working,
       {}},
      {"another turn's end is not this one's", {{accepted, "2"}, {finished, "1", "a"}}, Status::working, {}},
      {"a subagent holds the turn",
       {{accepted}, {subagent_started, "s"}, done, {alarm}},
       Status::working,
       {}},
      {"until it is done",
       {{accepted}, {subagent_started, "s"}, done, {subagent_finished, "s"}, {alarm}},
       Status::idle,
       {"a"}},
      {"a turn without last words replies with its earlier ones",
       {{accepted, "1"}, {said, "1", "b"}, {finished, "1"}},
       Status::idle,
       {"b"}},
      {"but not with an earlier turn's",
       {{accepted, "2"}, {said, "1", "b"}, {finished, "2"}},
       Status::idle,
       {""}},
  };
  for (const auto& row : rows) {
    const Played played = play(row.signals);
    EXPECT_EQ(name_of(played.turn.status()), name_of(row.status)) << row.why;
    EXPECT_EQ(played.replies, row.replies) << row.why;
  }
}

TEST(Turn, WaitsLongerWhereAnotherTurnMayFollow) {
  const auto alarm_after = [](Signals signals) {
    signals.push_back(beat(Pulse::idle));
    return alarm_of(play(signals).turn, minutes(10));
  };
  EXPECT_EQ(alarm_after({{accepted}, {stopped}}), millis(20));
  EXPECT_EQ(alarm_after({{accepted}, {accepted}, {stopped}}), seconds(1));
  EXPECT_EQ(alarm_after({{accepted}, {.kind = stopped, .background_shell = true}}), minutes(10));
}

}  // namespace
}  // namespace orcr::agents
