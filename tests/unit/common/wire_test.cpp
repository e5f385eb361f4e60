#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "common/base/time.h"
#include "common/wire/node.h"

namespace orcr::wire {
namespace {

ORCR_ENUM(Paint, red, auto_);

struct Wheel {
  int64_t size = 15;
  ORCR_FIELDS(Wheel, size);
};

struct Car {
  std::string name;
  std::optional<Paint> paint;
  Nullable<Duration> lease;
  std::vector<Wheel> wheels;
  std::map<std::string, double> prices;
  bool protected_ = false;
  ORCR_FIELDS(Car, name, paint, lease, wheels, prices, protected_);
};

TEST(Wire, WritesJsonFromTheDeclaration) {
  EXPECT_EQ(to_json(Car{}), R"({"name":"","lease":null,"wheels":[],"prices":{},"protected":false})");
  EXPECT_EQ(
      to_json(Car{"é\n\xff", Paint::auto_, minutes(2), {{-1}}, {{"a", 0.5}}, true}),
      R"({"name":"é\n�","paint":"auto","lease":"2m","wheels":[{"size":-1}],"prices":{"a":0.5},"protected":true})");
}

TEST(Wire, SkipsUnknownFieldsAndKeepsDefaults) {
  const auto car = from_json<Car>(R"({"other": [1], "name": null, "wheels": [{}, {"size": 2.0}]})");
  ASSERT_TRUE(car);
  EXPECT_EQ(to_json(car->wheels), R"([{"size":15},{"size":2}])");
}

TEST(Wire, NamesTheFieldThatIsWrong) {
  EXPECT_EQ(from_json<Car>(R"({"wheels": [{"size": 1.5}]})").error().message,
            "wheels[].size must be a whole number");
  EXPECT_EQ(from_json<Car>(R"({"paint": "blue"})").error().message, "paint must be one of red, auto");
  EXPECT_EQ(from_json<Car>(R"({"lease": "soon"})").error().detail("reason"), "bad_duration");
  EXPECT_EQ(from_json<Car>(std::string(100'000, '[')).error().detail("reason"), "bad_json");
}

TEST(Wire, WritesOnlyJsonThatATerminalWillNotObey) {
  EXPECT_EQ(to_json("é\xC2\x9B\x7f"), R"("\u00e9\u009b\u007f")");
  EXPECT_EQ(to_json(Raw{"\x81\x01\x02"}), "null");  // {1: 2}
}

TEST(Wire, WhatIsPackedIsUnpackedAndNoBytesCrashIt) {
  EXPECT_TRUE(rc::check([](const std::string& bytes, int64_t size) {
    const Raw packed = pack(Car{.name = bytes, .wheels = {{size}}});
    RC_ASSERT(pack(unpack<Car>(packed.bytes).value()) == packed);
    const auto damaged = unpack<Car>(packed.bytes.substr(0, bytes.size()) + bytes);
    RC_ASSERT(damaged.has_value() || damaged.error().code == ErrorCode::invalid_request);
  }));
}

}  // namespace
}  // namespace orcr::wire
