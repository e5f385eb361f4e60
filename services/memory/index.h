// One project's memories by their words. It lives in memory, where ranking every match exactly stays fast
// even when a whole task is the query.
#pragma once

#include <unordered_map>

#include "common/base/text.h"
#include "services/memory/confidence.h"

namespace orcr::memory {

using Key = int64_t;  // A memory's row.

struct Merge {
  Key from;
  Key into;
  bool operator==(const Merge&) const = default;
};

struct Tidying {
  std::vector<Merge> merges;  // To be done in order.
  std::vector<Key> faded;
};

class Index {
 public:
  // Both are stems between spaces. A key that is known is replaced.
  void put(Key key, std::string_view words, std::string_view tags, Confidence confidence);
  void erase(Key key);

  // By BM25 times confidence, the best first.
  [[nodiscard]] std::vector<Key> recall(Strings words, size_t limit, Timestamp now) const;

  // A memory merges into one that has all its words in the same order and few more, none of them a denial.
  // So no word is lost, and "use A, not B" stays apart from "use B, not A". A pinned memory never goes.
  [[nodiscard]] Tidying plan_tidying(Timestamp now) const;

 private:
  using Term = uint32_t;
  using Slot = uint32_t;
  struct Entry {
    Key key = 0;  // 0 once it is erased.
    std::vector<Term> words;
    uint64_t signature = 0;  // A bit for each word.
    Confidence confidence;
  };

  Term post(std::string_view word, Slot slot);
  [[nodiscard]] bool restates(const Entry& longer, const Entry& shorter) const;
  [[nodiscard]] std::optional<Slot> restatement_of(Slot slot, const std::vector<bool>& merged) const;

  std::vector<Entry> entries_;
  std::unordered_map<Key, Slot> slots_;
  std::unordered_map<std::string, Term> terms_;
  std::vector<std::vector<Slot>> postings_;  // By term.
  std::vector<bool> denies_;                 // By term.
  size_t total_words_ = 0;
};

}  // namespace orcr::memory
