// Errors as values. A function returns either its value or an Error, plainly: `return not_found("...")`.
#pragma once

#include <memory>
#include <tl/expected.hpp>

#include "common/base/error.h"

namespace orcr {

template <class T>
class [[nodiscard]] Result : public tl::expected<T, Error> {
 public:
  using tl::expected<T, Error>::expected;
  Result(Error error) : tl::expected<T, Error>(tl::unexpect, std::move(error)) {}
};

// Success is `return {};`.
using Status = Result<void>;

}  // namespace orcr

// Yields a Result's value, or returns its error from the enclosing function. Use it as a whole initialiser
// or argument, never inside a braced list, whose finished members GCC would leak.
#define ORCR_TRY(...)                                      \
  __extension__({                                          \
    auto orcr_tried = (__VA_ARGS__);                       \
    if (!orcr_tried) return std::move(orcr_tried.error()); \
    std::move(*orcr_tried);                                \
  })

// The same for a Status, or a Result whose value is of no interest.
#define ORCR_CHECK(...)                                                                           \
  do {                                                                                            \
    if (auto orcr_checked = (__VA_ARGS__); !orcr_checked) return std::move(orcr_checked.error()); \
  } while (false)
