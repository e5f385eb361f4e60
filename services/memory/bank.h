// Every project's memories.
#pragma once

#include "common/protocol/memory.h"
#include "common/service/store.h"
#include "services/memory/index.h"
#include "services/memory/stemmer.h"

namespace orcr::memory {

inline constexpr std::array<std::string_view, 1> kMigrations{R"sql(
CREATE TABLE memories (
  key INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  id TEXT NOT NULL UNIQUE,
  gist TEXT NOT NULL,        -- Its text, whatever the letter case, spacing and last full stop.
  words TEXT NOT NULL,       -- The stems of its text,
  tags TEXT NOT NULL,        -- and of its tags.
  confidence REAL NOT NULL,  -- As it was at learned_at.
  learned_at INTEGER NOT NULL,
  pinned INTEGER NOT NULL,
  record BLOB NOT NULL
);
CREATE UNIQUE INDEX memories_by_gist ON memories (project, gist);
CREATE INDEX memories_by_time ON memories (project, learned_at);
)sql"};

// A request is checked before anything is written, since undoing a write would not undo the index.
class Bank {
 public:
  explicit Bank(Store& store) : store_(&store), stemmer_(store.db()) {}

  Result<OneMemory> add(const MemoryAdd& request, Timestamp now);
  Memories learn(const MemoryLearn& request, Timestamp now);
  Memories search(const MemorySearch& request, Timestamp now);
  Memories list(const MemoryList& request, Timestamp now);
  Result<Memories> remove(const MemoryRemove& request, Timestamp now);
  Consolidation consolidate(const MemoryConsolidate& request, Timestamp now);

  Action on_change;

 private:
  Index& index_of(const std::string& project);
  Memory load(Key key);
  // A new one, without a key.
  void save(const std::string& project, std::optional<Key> key, const Memory& memory);
  void forget(const std::string& project, Key key);

  Store* store_;
  Stemmer stemmer_;
  std::map<std::string, Index> indexes_;  // Each is read when it is first needed.
};

}  // namespace orcr::memory
