// What each key does to the view.
#pragma once

#include "tools/top/actions.h"

namespace orcr::top {

// A character, or one of these.
using Key = char32_t;
namespace key {
inline constexpr Key escape = 0x1B;
enum : Key {
  up = 0x110000,
  down,
  left,
  right,
  page_up,
  page_down,
  home,
  end,
  backspace,
  paste_begins,
  paste_ends
};
}  // namespace key

// Never gives a Prompt, which it opens itself. Make the rows again afterwards.
Deed press(Key pressed, const World& world, const Rows& rows, View& view);

// For new rows: finds the chosen one among them, and drops a prompt whose dialog has gone.
void settle(const World& world, const Rows& rows, View& view);

}  // namespace orcr::top
