#include "services/tasks/changes.h"

#include <algorithm>

#include "common/base/random.h"
#include "common/protocol/acceptance.h"
#include "services/tasks/edit.h"
#include "services/tasks/readiness.h"
#include "services/tasks/rows.h"

namespace orcr::tasks {
namespace {

constexpr size_t kLogChunkBytes = size_t{1} << 20;

void log_written(const Archive& archive, const std::string& project, const Backlog& backlog,
                 const std::vector<Written>& written) {
  std::string lines;
  for (const auto& [key, with_evidence] : written) {
    if (lines.size() > kLogChunkBytes) archive.log(project, std::exchange(lines, {}));
    if (with_evidence) {
      Task task = backlog.load(key);
      task.evidence = backlog.evidence_of(key);
      lines += wire::to_json(task);
    } else {
      lines += wire::to_json(
          backlog.db().one<wire::Raw>("SELECT record FROM tasks WHERE key = ?", {key}).value_or(wire::Raw()));
    }
    lines += '\n';
  }
  archive.log(project, lines);
}

Backlog enrol(db::Database& db, const Project& project) {
  db.run(
      "INSERT INTO projects (id, root) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET root = ?2 WHERE ?2 NOT IN "
      "(root, '')",
      {project.id, project.root});
  return {db, project.id};
}

bool is_claimed(const Task& task) { return task.status == TaskStatus::in_progress && task.owner; }

ClaimLoss loss_shown_by(const Task& task) {
  if (task.removed_at) return ClaimLoss::removed;
  if (task.status == TaskStatus::closed) return ClaimLoss::closed;
  return task.status == TaskStatus::blocked ? ClaimLoss::set_aside : ClaimLoss::requeued;
}

Keys take_each_once(Keys& keys) {
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return std::exchange(keys, {});
}

}  // namespace

Changes::Changes(TaskStore& store, const Project& project, Author author)
    : store_(&store), project_id_(project.id), backlog_(enrol(store.store->db(), project)), author_(author) {}

Key Changes::reserve(const std::string& id) {
  if (last_key_ == 0) last_key_ = backlog_.db().one<Key>("SELECT max(key) FROM tasks").value_or(0);
  return reserved_[id] = ++last_key_;
}

std::optional<Key> Changes::find(const std::string& id) const {
  const auto reserved = reserved_.find(id);
  return reserved != reserved_.end() ? reserved->second : backlog_.find(id);
}

void Changes::save(Key key, const Task* before, Task after) {
  if (before != nullptr && wire::pack(*before) == wire::pack(after)) return;
  write(key, before, std::move(after), author_ != Author::file);
}

void Changes::write(Key key, const Task* before, Task after, bool announced) {
  update_claim(key, before, after);
  // Always forward, whatever the clock does, so that no earlier copy of the task wins an import.
  if (announced) after.updated_at = before != nullptr ? std::max(time_, before->updated_at + 1) : time_;
  if (announced) announce(before, after);
  written_.push_back({key, after.evidence.has_value()});
  if (const auto evidence = std::exchange(after.evidence, std::nullopt)) {
    backlog_.db().run("REPLACE INTO evidence VALUES (?, ?)", {key, wire::pack(*evidence)});
  }
  if (before != nullptr && before->parent != after.parent) {
    if (const auto left = backlog_.parent_of(key)) left_parents_.push_back(*left);
  }
  Linked linked =
      write_rows(backlog_, key, before, after, [&](const std::string& id) { return find(id).value(); });
  note_consequences(key, before, after, linked.parent);
  if (!linked.new_dependencies.empty()) new_edges_.emplace_back(key, std::move(linked.new_dependencies));
}

void Changes::update_claim(Key key, const Task* before, Task& after) {
  const bool was_claimed = before != nullptr && is_claimed(*before);
  if (was_claimed) {
    const bool continues = is_claimed(after) && after.owner == before->owner;
    if (continues && after.depends_on == before->depends_on) return;
    if (continues) set_status(after, TaskStatus::open, {}, time_);
    backlog_.db().run("DELETE FROM claims WHERE task = ?", {key});
    if (author_ != Author::claimant) {
      const ClaimLoss why = continues ? ClaimLoss::edges_changed : loss_shown_by(after);
      store_->store->emit(after.id, TaskClaimLost{project_id_, after.id, before->owner.value_or(""), why});
    }
  }
  if (!is_claimed(after)) return;
  backlog_.db().run("INSERT INTO claims VALUES (?, ?, ?, ?, NULL)",
                    {key, backlog_.project(), after.owner, new_uuid()});
  new_claims_.push_back(key);
}

void Changes::note_consequences(Key key, const Task* before, const Task& after, std::optional<Key> parent) {
  const bool is_epic = after.type == "epic";
  if (before == nullptr) {
    if (parent) maybe_done_.push_back(*parent);
    if (!parent && after.depends_on.empty()) return;
    stale_.push_back(key);
    ++store_->shape;
    return;
  }
  const bool moved = before->parent != after.parent || is_epic != (before->type == "epic");
  const bool rewired = moved || before->depends_on != after.depends_on;
  const bool was_closed = before->status == TaskStatus::closed;
  const bool toggled =
      was_closed != (after.status == TaskStatus::closed) || before->removed_at != after.removed_at;
  if (moved) moved_.push_back(key);
  if (rewired) stale_.push_back(key);
  if (rewired || (toggled && author_ != Author::claimant)) ++store_->shape;
  if (parent && (moved || toggled)) maybe_done_.push_back(*parent);
  // A reopened epic stays open, so that more can be added to it.
  const bool resumed = before->status != after.status && !was_closed;
  if (rewired || (is_epic && (resumed || before->acceptance != after.acceptance))) maybe_done_.push_back(key);
  branches_changed_ = branches_changed_ || moved || before->metadata != after.metadata;
  if (!toggled) return;
  for (const Key dependent : backlog_.dependents_of(key)) {
    stale_.push_back(dependent);
    maybe_done_.push_back(dependent);
  }
}

void Changes::announce(const Task* before, const Task& after) {
  Store& store = *store_->store;
  if (before == nullptr)
    return store.emit(after.id, TaskCreated{project_id_, after.id, after.type, after.status});
  Strings changed = differences(*before, after);
  std::erase(changed, "updated_at");
  if (before->status != after.status) {
    store.emit(after.id, TaskStatusChanged{project_id_, after.id, after.status, before->status,
                                           after.blocked_reason ? after.blocked_reason : after.close_reason,
                                           after.commit, after.owner});
    for (const char* told : {"status", "blocked_reason", "close_reason", "commit", "owner", "closed_at"}) {
      std::erase(changed, told);
    }
  }
  if (!changed.empty()) store.emit(after.id, TaskUpdated{project_id_, after.id, std::move(changed)});
}

void Changes::erase_all() {
  for (const db::Row& claim :
       backlog_.db().query("SELECT task, owner FROM claims WHERE project = ?", {backlog_.project()})) {
    const std::string id = backlog_.id_of(claim.integer(0));
    store_->store->emit(id, TaskClaimLost{project_id_, id, claim.get<std::string>(1), ClaimLoss::requeued});
  }
  erase_project_rows(backlog_);
}

Status Changes::settle(const CycleBreaker& breaker) {
  ORCR_CHECK(search_for_cycles(breaker ? breaker : [&](const Cycle& cycle) -> Result<size_t> {
    return cycle_error(backlog_, cycle);
  }));
  for (const Key key : new_claims_) {
    backlog_.db().run("UPDATE claims SET branch = ? WHERE task = ?", {backlog_.branch_of(key), key});
  }
  if (branches_changed_) requeue_moved_claims();

  // A move changes which of its old and new ancestors' dependencies lie beneath them.
  maybe_done_.insert(maybe_done_.end(), left_parents_.begin(), left_parents_.end());
  moved_.insert(moved_.end(), left_parents_.begin(), left_parents_.end());
  for (const Key key : take_each_once(moved_)) {
    stale_.push_back(key);
    for (const Key ancestor : backlog_.ancestors_of(key)) stale_.push_back(ancestor);
  }
  while (!maybe_done_.empty()) close_finished_epics();
  refresh_waits(backlog_, take_each_once(stale_));

  if (written_.empty() || store_->archive == nullptr) return {};
  store_->store->after_commit(
      [archive = store_->archive, project = project_id_, backlog = backlog_, written = std::move(written_)] {
        log_written(*archive, project, backlog, written);
      });
  return {};
}

Status Changes::search_for_cycles(const CycleBreaker& breaker) {
  CycleSearch search(backlog_, breaker);
  Keys moved;
  for (const Key root : moved_) {
    for (const Key key : backlog_.subtree_of(root)) moved.push_back(key);
  }
  moved = take_each_once(moved);
  for (const Key key : moved) {
    if (backlog_.ancestors_of(key).size() > kMaxNesting) return too_deep(backlog_.id_of(key));
    ORCR_CHECK(search.among_ancestors(key));
  }
  const auto new_edges = std::exchange(new_edges_, {});
  for (const auto& [key, dependencies] : new_edges) ORCR_CHECK(search.among_ancestors(key));
  for (const Key key : moved) ORCR_CHECK(search.from(key));
  for (const auto& [key, dependencies] : new_edges) {
    if (!search.can_be_reached(key)) continue;
    for (const Key dependency : dependencies) ORCR_CHECK(search.from(dependency));
  }
  return {};
}

void Changes::requeue_moved_claims() {
  db::Database& db = backlog_.db();
  for (const Key key : db.all<Key>("SELECT task FROM claims WHERE project = ?", {backlog_.project()})) {
    if (db.one<std::string>("SELECT branch FROM claims WHERE task = ?", {key}) == backlog_.branch_of(key))
      continue;
    Task before = backlog_.load(key);
    const std::string owner = std::exchange(before.owner, std::nullopt).value_or("");
    store_->store->emit(before.id, TaskClaimLost{project_id_, before.id, owner, ClaimLoss::branch_changed});
    db.run("DELETE FROM claims WHERE task = ?", {key});
    Task after = before;
    set_status(after, TaskStatus::open, {}, time_);
    write(key, &before, std::move(after), true);
  }
}

void Changes::close_finished_epics() {
  for (const Key key : take_each_once(maybe_done_)) {
    if (!is_finished_epic(backlog_, key)) {
      backlog_.db().run("UPDATE tasks SET finished = 0 WHERE key = ? AND finished", {key});
      continue;
    }
    const Task before = backlog_.load(key);
    if (parse_acceptance(before.acceptance).command()) {
      backlog_.db().run("UPDATE tasks SET finished = 1 WHERE key = ?", {key});
    } else if (!kept_open_.contains(key)) {
      Task after = before;
      set_status(after, TaskStatus::closed, "all its children are closed", time_);
      write(key, &before, std::move(after), true);
    }
  }
}

}  // namespace orcr::tasks
