#include "broker/router/router.h"

#include <gtest/gtest.h>

#include "broker/supervisor/backoff.h"

namespace orcr::broker {
namespace {

using bus::FrameType;

// Peers are single letters. What is sent is noted as "PEER TYPE ID", with any error's cause.
class RouterTest : public testing::Test {
 protected:
  static bus::Peer peer(char name) { return {std::string(1, name), name}; }

  void hello(char from, const std::string& service, const Strings& methods) {
    router.on_frame(
        peer(from),
        bus::Frame{{.type = FrameType::hello, .service = service}, wire::pack(bus::Hello{methods}).bytes},
        clock);
  }
  void frame(char from, bus::Header header) {
    router.on_frame(peer(from), bus::Frame{std::move(header), {}}, clock);
  }
  void request(char from, const std::string& id, bool patient = false) {
    frame(from, {.type = FrameType::request, .id = id, .method = "car.add", .patient = patient});
  }
  Strings taken() { return std::exchange(sent, {}); }

  bool note(const bus::Frame& frame, const bus::Peer& to) {
    const bus::Header& header = frame.header;
    std::string line = to.id + " " + std::string(name_of(header.type)) + " " + header.id + header.service;
    if (header.retried) line += " again";
    if (const auto outcome = bus::outcome_of(frame); !outcome)
      line += " " + outcome.error().detail("cause") + outcome.error().detail("reason");
    if (header.type != FrameType::ping && header.method != "heartbeat") sent.push_back(line);
    return true;
  }

  int64_t clock = 0;
  Strings sent;
  int supervisor_kills = 0;
  Router router{
      {"cars"},
      {[this](const auto& frame, const auto& to) { return note(frame, to); }, [this] { ++supervisor_kills; }},
      0};
};

TEST_F(RouterTest, HoldsRequestsInOrderUntilTheirServiceIsThere) {
  request('c', "2");
  request('c', "1");
  EXPECT_EQ(taken(), Strings());
  hello('s', "cars", {"car.add"});
  frame('s', {.type = FrameType::reply, .id = "1"});
  EXPECT_EQ(taken(), (Strings{"s request 2", "s request 1", "c reply 1"}));
}

TEST_F(RouterTest, GivesADeadServicesRequestsToItsSuccessor) {
  hello('s', "cars", {"car.add"});
  request('c', "1");
  router.on_disconnect('s', clock);
  hello('t', "cars", {"car.*"});
  frame('s', {.type = FrameType::reply, .id = "1"});
  EXPECT_EQ(taken(), (Strings{"s request 1", "t request 1 again"}));
}

TEST_F(RouterTest, TellsAServiceThatItsCallerHasGone) {
  hello('s', "cars", {"car.add"});
  request('c', "1");
  request('d', "1");
  router.on_disconnect('c', clock);
  EXPECT_EQ(taken(), Strings{"s request 1"});
  router.on_disconnect('d', clock);
  EXPECT_EQ(taken(), Strings{"s cancel 1"});
}

TEST_F(RouterTest, HoldsOnlyPatientRequestsForLong) {
  request('c', "1");
  request('c', "2", true);
  router.on_time(Router::kHold.ms);
  hello('s', "cars", {"car.add"});
  EXPECT_EQ(taken(), (Strings{"c reply 1 server_unreachable", "s request 2"}));
}

TEST_F(RouterTest, GivesUpARequestThatKeepsKillingItsService) {
  request('c', "1");
  for (int life = 0; life < Router::kMaxCrashes; ++life) {
    hello('s', "cars", {"car.add"});
    router.on_disconnect('s', clock);
  }
  EXPECT_EQ(taken().back(), "c reply 1 service_crashed");
}

TEST_F(RouterTest, RefusesMoreThanItCanHold) {
  for (size_t count = 0; count < Router::kMaxOpenRequests; ++count) request('c', std::to_string(count));
  request('c', "more");
  EXPECT_EQ(taken(), Strings{"c reply more server_busy"});
}

TEST_F(RouterTest, ReportsAServiceThatAnswersNoPingAndKillsSuchASupervisor) {
  hello('s', "cars", {});
  hello('v', "supervisor", {});
  taken();
  for (int beat = 0; beat <= Router::kMissedPings; ++beat) {
    router.on_time(clock += bus::kHeartbeat.ms);
    frame('v', {.type = FrameType::pong});
  }
  EXPECT_EQ(taken(), Strings{"v notice cars"});
  EXPECT_EQ(supervisor_kills, 0);
  for (int beat = 0; beat <= Router::kMissedPings; ++beat) router.on_time(clock += bus::kHeartbeat.ms);
  EXPECT_EQ(supervisor_kills, 1);
}

TEST(Backoff, RestartsAtOnceUntilLivesAreShort) {
  using namespace supervisor;
  EXPECT_EQ(failures_after(9, {true, minutes(1), {137, 9}}), 0);
  EXPECT_EQ(failures_after(9, {true, millis(1), {0}}), 0);
  EXPECT_EQ(failures_after(9, {false, minutes(1), {0}}), 10);
  EXPECT_EQ(restart_delay(5), millis(0));
  EXPECT_EQ(restart_delay(6), millis(100));
  EXPECT_EQ(restart_delay(1000), seconds(5));
}

}  // namespace
}  // namespace orcr::broker
