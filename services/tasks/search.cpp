#include "services/tasks/search.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstring>

namespace orcr::tasks {
namespace {

class SearchWord {
 public:
  explicit SearchWord(std::string_view word) : word_(lowercase(word)) {
    if (std::ranges::all_of(word, [](unsigned char byte) { return byte < 0x80; })) return;
    pattern_ = word_;
    for (const char* special : {"\\", "*", "?", "["})
      pattern_ = replace_all(pattern_, special, std::string("\\") + special);
    pattern_ = "*" + pattern_ + "*";
  }

  // A quick look at a packed record, in lower case, which spares unpacking most of them.
  [[nodiscard]] bool may_be_in(const std::string& record) const {
    return !pattern_.empty() || has_bytes(record);
  }

  [[nodiscard]] bool is_in(const std::string& text) const {
    return has_bytes(text) ||
           (!pattern_.empty() && fnmatch(pattern_.c_str(), text.c_str(), FNM_CASEFOLD) == 0);
  }

 private:
  [[nodiscard]] bool has_bytes(const std::string& text) const {
    return memmem(text.data(), text.size(), word_.data(), word_.size()) != nullptr;
  }

  std::string word_;
  std::string pattern_;  // Beyond ASCII, letter case is left to the C library.
};

}  // namespace

Keys search(const Backlog& backlog, std::string_view words) {
  std::vector<SearchWord> wanted;
  for (const std::string_view word : split(words, ' ')) wanted.emplace_back(word);
  Keys found;
  for (const db::Row& row : backlog.db().query("SELECT key, record FROM tasks NOT INDEXED WHERE project = ?",
                                               {backlog.project()})) {
    const std::string record = lowercase(row.text(1));
    if (!std::ranges::all_of(wanted, [&](const SearchWord& word) { return word.may_be_in(record); }))
      continue;
    const Task task = row.get<Task>(1);
    const std::string text = lowercase(join({task.id, task.title, task.description, task.acceptance,
                                             join(task.notes, "\n"), join(task.labels, "\n")},
                                            "\n"));
    if (std::ranges::all_of(wanted, [&](const SearchWord& word) { return word.is_in(text); }))
      found.push_back(row.integer(0));
  }
  return found;
}

}  // namespace orcr::tasks
