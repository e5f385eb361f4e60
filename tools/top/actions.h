// What can be done to the selected row. The last line shows these, and the keys run them.
#pragma once

#include <variant>

#include "tools/top/rows.h"

namespace orcr::top {

struct Attach {
  std::string uuid;
  bool takeover = false;
};
struct Quit {};

using Deed = std::variant<std::monostate, Prompt, Order, Attach, Quit>;

struct Offer {
  char32_t key;
  std::string_view label;
  Deed deed;
};

std::vector<Offer> offers_for(const World& world, const View& view, const Row* row);

}  // namespace orcr::top
