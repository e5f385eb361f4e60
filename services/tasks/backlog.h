// Reading one project's tasks.
#pragma once

#include "common/db/database.h"
#include "common/protocol/tasks.h"

namespace orcr::tasks {

using Key = int64_t;  // A task's row.
using Keys = std::vector<Key>;

class Backlog {
 public:
  // A project that the store has never heard of has no tasks.
  Backlog(db::Database& db, std::string_view project_id);

  [[nodiscard]] db::Database& db() const { return *db_; }
  [[nodiscard]] int64_t project() const { return project_; }

  [[nodiscard]] std::optional<Key> find(std::string_view id) const;
  // By its id or an unambiguous suffix.
  Result<Key> resolve(std::string_view id) const;
  // Each once, in the order given.
  Result<Keys> resolve_all(const Strings& ids) const;

  [[nodiscard]] std::string id_of(Key key) const;
  [[nodiscard]] Task load(Key key) const;
  // With its evidence and its branch.
  [[nodiscard]] Task load_in_full(Key key) const;
  [[nodiscard]] std::optional<std::vector<Evidence>> evidence_of(Key key) const;
  // The one that it names or inherits.
  [[nodiscard]] std::optional<std::string> branch_of(Key key) const;

  [[nodiscard]] std::optional<Key> parent_of(Key key) const;
  [[nodiscard]] Keys ancestors_of(Key key) const;  // The nearest first.
  [[nodiscard]] Keys children_of(Key key) const;
  [[nodiscard]] Keys subtree_of(Key key) const;  // Itself first.
  [[nodiscard]] bool is_beneath(Key key, Key ancestor) const;
  [[nodiscard]] Keys dependencies_of(Key key) const;
  [[nodiscard]] Keys dependents_of(Key key) const;

 private:
  db::Database* db_;
  int64_t project_;
};

inline std::string reversed(std::string_view id) { return {id.rbegin(), id.rend()}; }

}  // namespace orcr::tasks
