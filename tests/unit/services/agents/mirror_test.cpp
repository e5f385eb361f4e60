#include "services/agents/mirror.h"

#include <gtest/gtest.h>

namespace orcr::agents {
namespace {

// The status after each thing seen, as a LiveAgent would have it once any alarm has rung.
std::vector<AgentStatus> statuses_after(const std::vector<AgentStatus>& sightings, Turn turn,
                                        const Session& session) {
  std::vector<AgentStatus> statuses;
  for (const AgentStatus seen : sightings) {
    for (const Signal& signal : signals_of_sighting(seen, turn, session)) turn = step(turn, signal).next;
    if (alarm_of(turn, minutes(1))) turn = step(turn, {Signal::Kind::alarm}).next;
    statuses.push_back(mirrored_status(seen, turn));
  }
  return statuses;
}

TEST(Mirror, WithoutFilesTheTerminalIsAllThereIs) {
  using enum AgentStatus;
  const std::vector sightings{unknown, blocked, idle, working, blocked, working, idle, unknown};
  EXPECT_EQ(statuses_after(sightings, {.ready = true}, {}), sightings);
}

TEST(Mirror, AnIdleScreenEndsNeitherAnOpenTurnNorASend) {
  using enum AgentStatus;
  EXPECT_EQ(statuses_after({idle}, {.ready = true, .open = true}, {.transcript = "t"}), std::vector{working});
  EXPECT_EQ(statuses_after({idle}, {.ready = true, .awaiting_receipt = true}, {}), std::vector{working});
}

TEST(Mirror, AStatusFileOutranksTheScreen) {
  using enum AgentStatus;
  const Session session{.transcript = "t", .pulse_folder = "p"};
  EXPECT_EQ(statuses_after({unknown, working}, {.ready = true, .pulse = Pulse::idle}, session),
            (std::vector{idle, idle}));
  EXPECT_EQ(statuses_after({idle}, {.ready = true, .pulse = Pulse::busy}, session), std::vector{working});
}

TEST(Mirror, AnErrorBlocksButTheUsersOwnInterruptDoesNot) {
  using enum AgentStatus;
  EXPECT_EQ(mirrored_status(idle, {.ready = true, .block = Block{}}), blocked);
  EXPECT_EQ(mirrored_status(idle, {.ready = true, .block = interruption()}), idle);
}

}  // namespace
}  // namespace orcr::agents
