// Lists of records, for people and for pipes.
#pragma once

#include "common/base/text.h"

namespace orcr::cli {

struct Table {
  Strings header;             // The first column is the record's address.
  std::string_view if_empty;  // Such as "no agents".
  std::vector<Strings> rows = {};

  // At a terminal: aligned, under the header. Elsewhere: tab-separated rows and nothing more.
  // Control characters are escaped in both.
  [[nodiscard]] std::string render(bool terminal) const;
};

}  // namespace orcr::cli
