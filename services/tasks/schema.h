// The task database. A task's `record` is the truth; every other column and table is derived from it.
#pragma once

#include <array>
#include <string_view>

namespace orcr::tasks {

inline constexpr std::array<std::string_view, 2> kMigrations{R"sql(
CREATE TABLE projects (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, root TEXT NOT NULL);

CREATE TABLE tasks (
  key INTEGER PRIMARY KEY,
  project INTEGER NOT NULL,
  id TEXT NOT NULL,
  reversed_id TEXT NOT NULL,           -- So that a suffix is a range.
  state TEXT NOT NULL,                 -- Its status, or 'removed'.
  unclosed INTEGER NOT NULL,
  startable INTEGER NOT NULL,          -- Open, and of a workable type.
  waiting INTEGER NOT NULL,            -- It or an ancestor waits for an unclosed task.
  barred INTEGER NOT NULL DEFAULT 0,   -- So does whatever is beneath it.
  finished INTEGER NOT NULL DEFAULT 0, -- An epic that lacks only a pass of its Cmd:.
  parent INTEGER,
  type TEXT NOT NULL,
  priority INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  deferred_until INTEGER NOT NULL,
  title TEXT NOT NULL,
  record BLOB NOT NULL
);
CREATE UNIQUE INDEX tasks_by_id ON tasks (project, reversed_id);
CREATE INDEX tasks_in_order ON tasks (project, unclosed, priority, created_at);
CREATE INDEX tasks_by_parent ON tasks (parent, unclosed) WHERE parent IS NOT NULL;
CREATE INDEX tasks_ready ON tasks (project, priority, created_at, key, deferred_until, id, state, type, title)
  WHERE startable AND NOT waiting;
CREATE INDEX tasks_deferred ON tasks (project, deferred_until) WHERE startable AND deferred_until > 0;
CREATE INDEX tasks_finished ON tasks (project) WHERE finished;

CREATE TABLE edges (task INTEGER NOT NULL, awaits INTEGER NOT NULL, PRIMARY KEY (task, awaits)) WITHOUT ROWID;
CREATE INDEX edges_reversed ON edges (awaits);

-- 'area:NAME' and 'label:NAME'
CREATE TABLE tags (task INTEGER NOT NULL, tag TEXT NOT NULL, PRIMARY KEY (task, tag)) WITHOUT ROWID;

CREATE TABLE evidence (task INTEGER PRIMARY KEY, list BLOB NOT NULL);

CREATE TABLE claims (
  task INTEGER PRIMARY KEY,
  project INTEGER NOT NULL,
  owner TEXT NOT NULL,
  token TEXT NOT NULL,
  branch TEXT  -- As it was when the task was claimed.
);
)sql",
                                                             R"sql(
  CREATE INDEX tasks_by_state ON tasks (project, state, priority, created_at);
  CREATE INDEX tasks_epics ON tasks (key) WHERE type = 'epic';
)sql"};

}  // namespace orcr::tasks
