// A line on stderr that shows a long wait going on. It appears after a moment, and leaves no trace.
#pragma once

#include <string>
#include <thread>

namespace orcr::cli {

class Spinner {
 public:
  explicit Spinner(std::string label);

 private:
  std::jthread thread_;
};

}  // namespace orcr::cli
