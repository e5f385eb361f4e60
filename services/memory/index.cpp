#include "services/memory/index.h"

#include <algorithm>

namespace orcr::memory {
namespace {

constexpr double kSaturation = 1.2;     // BM25's k1
constexpr double kLengthWeight = 0.75;  // BM25's b
constexpr double kLeastOverlap = 0.7;
constexpr size_t kMostComparisons = 2000;

// As the stemmer gives them: "t" ends "don't", and "onli" is "only".
constexpr auto kDenials = std::to_array<std::string_view>(
    {"no", "not", "never", "t", "cannot", "dont", "avoid", "stop", "without", "unless", "except", "onli"});

}  // namespace

void Index::put(Key key, std::string_view words, std::string_view tags, Confidence confidence) {
  erase(key);
  const auto slot = static_cast<Slot>(entries_.size());
  Entry entry{.key = key, .confidence = confidence};
  for (const std::string_view word : split(words, ' ')) {
    entry.words.push_back(post(word, slot));
    entry.signature |= uint64_t{1} << (entry.words.back() % 64);
  }
  for (const std::string_view tag : split(tags, ' ')) post(tag, slot);
  total_words_ += entry.words.size();
  slots_[key] = slot;
  entries_.push_back(std::move(entry));
}

Index::Term Index::post(std::string_view word, Slot slot) {
  const auto [known, is_new] = terms_.try_emplace(std::string(word), static_cast<Term>(postings_.size()));
  if (is_new) {
    postings_.emplace_back();
    denies_.push_back(std::ranges::count(kDenials, word) > 0);
  }
  std::vector<Slot>& slots = postings_[known->second];
  if (slots.empty() || slots.back() != slot) slots.push_back(slot);
  return known->second;
}

void Index::erase(Key key) {
  const auto slot = slots_.extract(key);
  if (slot) total_words_ -= std::exchange(entries_[slot.mapped()], {}).words.size();
}

std::vector<Key> Index::recall(Strings words, size_t limit, Timestamp now) const {
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  const auto all = static_cast<double>(slots_.size());
  std::vector<double> rarity(entries_.size());
  for (const std::string& word : words) {
    const auto term = terms_.find(word);
    if (term == terms_.end()) continue;
    const std::vector<Slot>& slots = postings_[term->second];
    const double matching = std::min(all, static_cast<double>(slots.size()));
    const double weight = std::log(1 + (all - matching + 0.5) / (matching + 0.5));
    for (const Slot slot : slots) rarity[slot] += weight;
  }

  const double usual_length = std::max(1.0, static_cast<double>(total_words_) / std::max(1.0, all));
  std::vector<std::pair<double, Key>> scored;
  for (Slot slot = 0; slot < entries_.size(); ++slot) {
    if (rarity[slot] == 0 || entries_[slot].key == 0) continue;
    const Entry& entry = entries_[slot];
    const double length = static_cast<double>(entry.words.size()) / usual_length;
    const double relevance = rarity[slot] / (1 + kSaturation * (1 - kLengthWeight + kLengthWeight * length));
    scored.emplace_back(relevance * entry.confidence.at(now), entry.key);
  }
  const auto end = scored.begin() + static_cast<ptrdiff_t>(std::min(limit, scored.size()));
  std::ranges::partial_sort(scored, end, std::greater());
  std::vector<Key> keys;
  for (auto best = scored.begin(); best != end; ++best) keys.push_back(best->second);
  return keys;
}

bool Index::restates(const Entry& longer, const Entry& shorter) const {
  if ((shorter.signature & ~longer.signature) != 0 ||
      static_cast<double>(shorter.words.size()) < kLeastOverlap * static_cast<double>(longer.words.size())) {
    return false;
  }
  auto wanted = shorter.words.begin();
  for (const Term word : longer.words) {
    if (wanted != shorter.words.end() && word == *wanted) {
      ++wanted;
    } else if (denies_[word]) {
      return false;
    }
  }
  return wanted == shorter.words.end();
}

std::optional<Index::Slot> Index::restatement_of(Slot slot, const std::vector<bool>& merged) const {
  const Entry& entry = entries_[slot];
  if (entry.words.empty() || entry.confidence.pinned) return std::nullopt;
  const Term rarest = std::ranges::min(entry.words, {}, [&](Term word) { return postings_[word].size(); });
  const std::vector<Slot>& slots = postings_[rarest];
  for (const Slot other : std::span(slots).last(std::min(kMostComparisons, slots.size()))) {
    if (other != slot && !merged[other] && restates(entries_[other], entry)) return other;
  }
  return std::nullopt;
}

Tidying Index::plan_tidying(Timestamp now) const {
  Tidying tidying;
  std::vector<bool> merged(entries_.size());
  std::vector<Confidence> confidences;
  confidences.reserve(entries_.size());
  for (const Entry& entry : entries_) confidences.push_back(entry.confidence);
  for (Slot slot = 0; slot < entries_.size(); ++slot) {
    const auto into = restatement_of(slot, merged);
    if (!into) continue;
    merged[slot] = true;
    confidences[*into] = confidences[*into].joined_with(confidences[slot]);
    tidying.merges.push_back({entries_[slot].key, entries_[*into].key});
  }
  for (Slot slot = 0; slot < entries_.size(); ++slot) {
    if (entries_[slot].key != 0 && !merged[slot] && confidences[slot].has_faded(now))
      tidying.faded.push_back(entries_[slot].key);
  }
  return tidying;
}

}  // namespace orcr::memory
