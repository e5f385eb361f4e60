// A repository's crates, packages or folders, and which of them a piece of text names.
#pragma once

#include <set>
#include <unordered_map>

#include "common/base/text.h"
#include "common/os/file.h"

namespace orcr::plan_tool {

class Areas {
 public:
  // From orcr.json's `areas` if it has any; else from the Cargo, npm, pnpm and Go workspaces.
  static Result<Areas> of(const Path& root);

  void add(const std::string& name, const std::string& folder);

  [[nodiscard]] const std::set<std::string>& all() const { return all_; }
  // By its name, in any case and with - or _; or by a path within it.
  [[nodiscard]] const std::string* find(std::string_view word) const;
  [[nodiscard]] std::set<std::string> named_in(std::string_view text) const;

 private:
  std::set<std::string> all_;
  std::unordered_map<std::string, std::string> by_key_;
};

}  // namespace orcr::plan_tool
