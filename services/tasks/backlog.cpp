#include "services/tasks/backlog.h"

#include <fmt/format.h>

#include <unordered_set>

namespace orcr::tasks {
namespace {

constexpr size_t kMaxIdsAtOnce = 50'000;

}  // namespace

Backlog::Backlog(db::Database& db, std::string_view project_id)
    : db_(&db),
      project_(db.one<int64_t>("SELECT key FROM projects WHERE id = ?", {project_id}).value_or(0)) {}

std::optional<Key> Backlog::find(std::string_view id) const {
  return db_->one<Key>("SELECT key FROM tasks WHERE project = ? AND reversed_id = ?",
                       {project_, reversed(id)});
}

Result<Key> Backlog::resolve(std::string_view id) const {
  if (const auto exact = find(id)) return *exact;
  const std::string start = reversed(id);
  const Keys keys = db_->all<Key>(
      "SELECT key FROM tasks WHERE project = ? AND reversed_id > ? AND reversed_id < ? LIMIT 10",
      {project_, start, start + '\xff'});
  if (keys.empty() || id.empty()) {
    return not_found(fmt::format("no task \"{}\" in this project; `orcr task ls --all` lists them", id))
        .with("target", id);
  }
  if (keys.size() == 1) return keys.front();
  Strings candidates;
  for (const Key key : keys) candidates.push_back(id_of(key));
  return not_found(fmt::format("several ids end in \"{}\"; give more of it", id))
      .with("target", id)
      .with("candidates", candidates);
}

Result<Keys> Backlog::resolve_all(const Strings& ids) const {
  if (ids.size() > kMaxIdsAtOnce) {
    return invalid_request("too_many",
                           fmt::format("one command takes at most {} ids; use xargs", kMaxIdsAtOnce));
  }
  Keys keys;
  std::unordered_set<Key> seen;
  for (const std::string& id : ids) {
    const Key key = ORCR_TRY(resolve(id));
    if (seen.insert(key).second) keys.push_back(key);
  }
  return keys;
}

std::string Backlog::id_of(Key key) const {
  return db_->one<std::string>("SELECT id FROM tasks WHERE key = ?", {key}).value_or("");
}

Task Backlog::load(Key key) const {
  auto task = db_->one<Task>("SELECT record FROM tasks WHERE key = ?", {key});
  if (!task) throw db::Failure("damaged record: a task is missing", db::Failure::Kind::damage);
  return std::move(*task);
}

Task Backlog::load_in_full(Key key) const {
  Task task = load(key);
  task.evidence = evidence_of(key).value_or(std::vector<Evidence>());
  task.branch = branch_of(key);
  return task;
}

std::optional<std::vector<Evidence>> Backlog::evidence_of(Key key) const {
  return db_->one<std::vector<Evidence>>("SELECT list FROM evidence WHERE task = ?", {key});
}

std::optional<std::string> Backlog::branch_of(Key key) const {
  for (std::optional<Key> at = key; at; at = parent_of(*at)) {
    const Task task = load(*at);
    if (const auto named = task.metadata.find("branch"); named != task.metadata.end()) return named->second;
  }
  return std::nullopt;
}

std::optional<Key> Backlog::parent_of(Key key) const {
  return db_->one<Key>("SELECT parent FROM tasks WHERE key = ?", {key});
}

Keys Backlog::ancestors_of(Key key) const {
  Keys ancestors;
  for (auto at = parent_of(key); at; at = parent_of(*at)) ancestors.push_back(*at);
  return ancestors;
}

Keys Backlog::children_of(Key key) const {
  return db_->all<Key>("SELECT key FROM tasks WHERE parent = ?", {key});
}

Keys Backlog::subtree_of(Key key) const {
  Keys subtree{key};
  for (size_t next = 0; next < subtree.size(); ++next) {
    for (const Key child : children_of(subtree[next])) subtree.push_back(child);
  }
  return subtree;
}

bool Backlog::is_beneath(Key key, Key ancestor) const {
  auto at = parent_of(key);
  while (at && *at != ancestor) at = parent_of(*at);
  return at.has_value();
}

Keys Backlog::dependencies_of(Key key) const {
  return db_->all<Key>("SELECT awaits FROM edges WHERE task = ?", {key});
}

Keys Backlog::dependents_of(Key key) const {
  return db_->all<Key>("SELECT task FROM edges WHERE awaits = ?", {key});
}

}  // namespace orcr::tasks
