#include "tools/completion/place.h"

#include <gtest/gtest.h>

namespace orcr::completion {
namespace {

const cli::Description kCars{{
    {{}, "", {{.flags = {"--help"}}}},
    {{"ls"},
     "",
     {{.flags = {"-c", "--colour"}, .value = "COLOUR", .choices = {"red", "blue"}}, {.flags = {"--all"}}}},
    {{"move"},
     "",
     {{.value = "ID"}, {.flags = {"--note"}, .value = "TEXT"}, {.value = "PLACE", .repeats = true}}},
    {{"wheel"}, "", {}},
    {{"wheel", "swap"}, "", {{.value = "ID"}}},
}};

TEST(Place, FollowsTheDeclaration) {
  const struct {
    Strings words;
    const char* known;
    const char* value;
  } rows[] = {
      {{""}, "ls move wheel", ""},
      {{"wheel", ""}, "swap", ""},
      {{"wheel", "swap", "x"}, "", "ID"},
      {{"ls", "--"}, "--colour --all", ""},
      {{"ls", ""}, "--colour --all", ""},
      {{"ls", "-c", ""}, "red blue", ""},
      {{"ls", "--colour=r"}, "red blue", ""},
      {{"move", "--note", "ls", ""}, "", "ID"},
      {{"move", "--note=x", "a", "b", "c"}, "", "PLACE"},
      {{"move", "--", ""}, "", "FILE"},
  };
  for (const auto& row : rows) {
    const Place place = place_in("cars", kCars, row.words);
    Strings known;
    for (const Candidate& each : place.known) known.push_back(each.word);
    EXPECT_EQ(join(known, " "), row.known) << join(row.words, " ");
    EXPECT_EQ(place.value, row.value) << join(row.words, " ");
  }
}

}  // namespace
}  // namespace orcr::completion
