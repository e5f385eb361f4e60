// Text as the words that recall compares.
#pragma once

#include <sqlite3.h>

#include <set>

#include "common/base/text.h"
#include "common/db/database.h"

namespace orcr::memory {

// SQLite's full-text tokenizer: it folds case and accents, and takes English words to their stems.
class Stemmer {
 public:
  explicit Stemmer(db::Database& db);
  Stemmer(const Stemmer&) = delete;
  Stemmer& operator=(const Stemmer&) = delete;
  ~Stemmer();

  // In order, without words such as "the".
  [[nodiscard]] Strings stems_of(std::string_view text) const;

 private:
  fts5_tokenizer methods_{};
  Fts5Tokenizer* tokenizer_ = nullptr;
  std::set<std::string> ignored_;
};

}  // namespace orcr::memory
