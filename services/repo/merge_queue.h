// The merge queue of one branch, as a pure function from state and event to state and effects.
//
// Waiting changes are stacked on the tip, one commit each. Gating a commit tests it with all beneath it. The
// branch moves to any commit that passed. Beneath one that failed, the culprit is found by bisection.
#pragma once

#include <deque>
#include <variant>

#include "common/protocol/repo.h"

namespace orcr::repo {

namespace queue {

struct Joined {
  std::string task;
};
struct Left {
  std::string task;
};
// With neither a commit nor an answer, the change clashes only with others that may yet fail.
struct Placement {
  std::string task;
  std::optional<std::string> commit;
  std::optional<Landing> answer;
};
struct Stacked {
  int64_t epoch = 0;
  std::string onto;
  std::vector<Placement> placements;
};
struct Gated {
  std::string commit;
  bool passed = false;
  std::string output;
};
// If it did not move, those with an answer leave and the rest are stacked anew.
struct Moved {
  bool moved = false;
  std::map<std::string, Landing> answers;
};
using Event = std::variant<Joined, Left, Stacked, Gated, Moved>;

struct Stack {
  int64_t epoch = 0;
  std::optional<std::string> onto;  // Unset: the tip.
  Strings tasks;
};
struct Gate {
  std::string commit;
  std::string task;
  bool speculative = false;
};
// No verdict is wanted any more.
struct Abort {
  std::string commit;
};
struct Move {
  std::string from;
  Strings tasks;
  Strings commits;
};
struct Answer {
  std::string task;
  Landing landing;
};
using Effect = std::variant<Stack, Gate, Abort, Move, Answer>;

}  // namespace queue

class MergeQueue {
 public:
  // `spare_slot` allows one gate ahead of time.
  std::vector<queue::Effect> step(const queue::Event& event, bool spare_slot);

  [[nodiscard]] bool idle() const { return stacked_.empty() && waiting_.empty() && !stacking_; }

 private:
  struct Entry {
    std::string task;
    std::string commit = {};
    bool gating = false;
    bool green = false;
    int reds = 0;
    std::string output = {};
    bool deferred = false;
    bool leaving = false;
  };

  void apply(const queue::Joined& joined);
  void apply(const queue::Left& left);
  void apply(const queue::Stacked& stacked);
  void apply(const queue::Gated& gated);
  void apply(const queue::Moved& moved);

  void advance(bool spare_slot, bool just_stacked);
  void bisect(size_t proven, size_t red);
  void move(size_t count);
  void stack();
  void gate(Entry& entry, bool speculative);
  void abort(Entry& entry);
  void unstack_from(size_t index);
  void answer_waiting(const std::string& task, Landing landing);
  [[nodiscard]] bool any_gating(size_t from, size_t to) const;

  std::string base_;  // What the first stacked commit sits on.
  std::deque<Entry> stacked_;
  std::deque<Entry> waiting_;
  size_t moving_ = 0;  // How many of the stacked the branch is being moved over.
  bool stacking_ = false;
  int64_t epoch_ = 0;  // Rises whenever a stack under way has lost its footing.
  std::vector<queue::Effect> effects_;
};

}  // namespace orcr::repo
