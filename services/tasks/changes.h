// The one way to write tasks: save each, then settle all that follows from them.
#pragma once

#include <set>

#include "common/protocol/task_events.h"
#include "common/service/store.h"
#include "services/tasks/archive.h"
#include "services/tasks/cycles.h"

namespace orcr::tasks {

struct TaskStore {
  Store* store;
  const Archive* archive;  // Where committed changes are logged; null for nowhere.
  int64_t shape = 0;       // Goes up whenever a chain of waiting work may have a new length.
};

enum class Author : uint8_t {
  person,    // May end anyone's claim.
  claimant,  // Has shown its token.
  file,      // Like a person, but records keep their own times, and get no event each.
};

struct Written {
  Key key;
  bool with_evidence;
};

// Use it within Store::write, so that an error undoes everything.
class Changes {
 public:
  Changes(TaskStore& store, const Project& project, Author author);

  [[nodiscard]] const Backlog& backlog() const { return backlog_; }
  [[nodiscard]] Timestamp time() const { return time_; }

  // The key for a new task. Others may name it before it is saved.
  Key reserve(const std::string& id);
  [[nodiscard]] std::optional<Key> find(const std::string& id) const;

  // `before` is null for a new task. The stored evidence stays, unless `after` has some.
  void save(Key key, const Task* before, Task after);
  // Although it may be finished, the epic is not to close now.
  void keep_open(Key epic) { kept_open_.insert(epic); }
  void erase_all();

  // Refuses or breaks cycles, ends claims that no longer hold, closes finished epics and updates readiness.
  Status settle(const CycleBreaker& breaker = {});

 private:
  void write(Key key, const Task* before, Task after, bool announced);

  void update_claim(Key key, const Task* before, Task& after);
  void note_consequences(Key key, const Task* before, const Task& after, std::optional<Key> parent);
  void announce(const Task* before, const Task& after);
  Status search_for_cycles(const CycleBreaker& breaker);
  void requeue_moved_claims();
  void close_finished_epics();

  TaskStore* store_;
  std::string project_id_;
  Backlog backlog_;
  Author author_;
  Timestamp time_ = now();
  std::unordered_map<std::string, Key> reserved_;
  Key last_key_ = 0;

  // What is left for `settle`.
  Keys stale_;         // Their waits may have changed.
  Keys maybe_done_;    // If epics, they may have become finished, or no longer be.
  Keys moved_;         // They have a new place in the hierarchy.
  Keys left_parents_;  // They have lost a child.
  std::vector<std::pair<Key, Keys>> new_edges_;
  Keys new_claims_;
  std::set<Key> kept_open_;
  bool branches_changed_ = false;
  std::vector<Written> written_;
};

}  // namespace orcr::tasks
