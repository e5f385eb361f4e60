// The terminal, through ncurses.
#pragma once

#include "common/os/poller.h"
#include "tools/top/keys.h"

namespace orcr::top {

class Terminal {
 public:
  static Result<std::unique_ptr<Terminal>> open();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  // Readable when there are keys or signals.
  [[nodiscard]] int descriptor() const { return input_.descriptor(); }
  // Sees to resizing and suspending. False once it has been told to end, or has been hung up.
  bool take_signals();
  std::optional<Key> next_key() const;

  [[nodiscard]] static Size size();
  void draw(Picture picture);
  // Gives the terminal back until the next `draw`.
  void leave();

 private:
  explicit Terminal(bool unicode);

  bool unicode_;
  bool coloured_;
  bool entered_ = false;
  Picture drawn_;
  os::Fd signals_;
  os::Poller input_;
};

}  // namespace orcr::top
