#include "common/cli/table.h"

#include <algorithm>

namespace orcr::cli {
namespace {

size_t columns_of(std::string_view text) {
  return std::ranges::count_if(text,
                               [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; });
}

}  // namespace

std::string Table::render(bool terminal) const {
  std::string out;
  if (!terminal) {
    for (const Strings& row : rows) {
      for (const std::string& cell : row)
        out.append(escape_controls(cell)) += &cell == &row.back() ? '\n' : '\t';
    }
    return out;
  }
  if (rows.empty()) return if_empty.empty() ? "" : std::string(if_empty) + "\n";

  std::vector<Strings> lines = rows;
  if (!header.empty()) lines.insert(lines.begin(), header);
  std::vector<size_t> widths;
  for (Strings& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (size_t at = 0; at < line.size(); ++at) {
      line[at] = escape_controls(line[at]);
      widths[at] = std::max(widths[at], columns_of(line[at]));
    }
  }
  for (const Strings& line : lines) {
    for (size_t at = 0; at < line.size(); ++at)
      out.append(line[at]).append(widths[at] + 2 - columns_of(line[at]), ' ');
    out.erase(out.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
}

}  // namespace orcr::cli
