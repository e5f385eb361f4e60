#include "services/tasks/claims.h"

#include <fmt/format.h>

#include "services/tasks/edit.h"
#include "services/tasks/readiness.h"
#include "services/tasks/selection.h"

namespace orcr::tasks {
namespace {

Result<Key> next_ready(const Backlog& backlog) {
  const Selection ready = ORCR_TRY(Selection::of(backlog, {.view = TaskView::ready}));
  db::Rows first = ready.in_order("key");
  if (first.next()) return first.integer(0);
  return not_found("no task is ready; `orcr task blocked` says what the rest wait for");
}

std::optional<std::string> token_of(const Backlog& backlog, Key key) {
  return backlog.db().one<std::string>("SELECT token FROM claims WHERE task = ?", {key});
}

void record(const Changes& changes, Key key, Task& task, const std::vector<Evidence>& added) {
  if (added.empty()) return;
  auto list = changes.backlog().evidence_of(key).value_or(std::vector<Evidence>());
  for (const Evidence& evidence : added) add_evidence(list, evidence, changes.time());
  task.evidence = std::move(list);
}

Result<OneTask> save_one(Changes& changes, Key key, const Task& before, Task after) {
  changes.save(key, &before, std::move(after));
  ORCR_CHECK(changes.settle());
  return OneTask{changes.backlog().load(key)};
}

}  // namespace

Result<Claim> claim(TaskStore& store, const TaskClaim& request) {
  if (request.owner.empty())
    return invalid_request("owner_required", "a claim needs an owner; say who takes it");
  Changes changes(store, request.project, Author::claimant);
  const Backlog& backlog = changes.backlog();
  const Key key = ORCR_TRY(request.id ? backlog.resolve(*request.id) : next_ready(backlog));
  const Task before = backlog.load(key);
  if (const auto why = why_not_ready(backlog, key, before, now())) {
    return state_conflict("not_ready",
                          fmt::format("{0} is not ready: {1}; see: orcr task show {0}", before.id, *why))
        .with("current_status", before.status);
  }
  Task after = before;
  set_status(after, TaskStatus::in_progress, {}, changes.time());
  after.owner = request.owner;
  ORCR_CHECK(validate(after));
  ORCR_CHECK(save_one(changes, key, before, std::move(after)));
  return Claim{request.project, backlog.load_in_full(key), token_of(backlog, key).value_or("")};
}

Result<Claims> claims_of(db::Database& db, const TaskClaims& request) {
  Claims claims;
  for (const db::Row& row :
       db.query("SELECT id, root, task, token FROM claims JOIN projects ON key = project WHERE owner = ?",
                {request.owner})) {
    claims.claims.push_back({{row.get<std::string>(0), row.get<std::string>(1)},
                             Backlog(db, row.text(0)).load_in_full(row.integer(2)),
                             row.get<std::string>(3)});
  }
  return claims;
}

Result<OneTask> report(TaskStore& store, const TaskReport& request) {
  Changes changes(store, request.project, Author::claimant);
  const Backlog& backlog = changes.backlog();
  const auto key = backlog.find(request.id);
  if (!key || token_of(backlog, *key) != request.token) {
    return state_conflict("stale_claim",
                          fmt::format("the claim on {} has ended; claim it again", request.id));
  }
  const Task before = backlog.load(*key);
  Task after = before;
  if (request.spend_attempt) ++after.attempts;
  if (request.tokens > 0) {
    after.tokens += request.tokens;
    after.budget_tokens = after.budget_tokens.value_or(0) + request.tokens;
  }
  record(changes, *key, after, request.evidence);
  if (request.status) set_status(after, *request.status, request.reason, changes.time());
  if (request.status == TaskStatus::closed) after.commit = request.commit;
  return save_one(changes, *key, before, std::move(after));
}

Result<OneTask> settle_epic(TaskStore& store, const TaskSettleEpic& request) {
  Changes changes(store, request.project, Author::person);
  const Key key = ORCR_TRY(changes.backlog().resolve(request.id));
  if (!is_finished_epic(changes.backlog(), key)) {
    return state_conflict("not_finished",
                          fmt::format("{} is not an epic with all its work closed", request.id));
  }
  const Task before = changes.backlog().load(key);
  Task after = before;
  record(changes, key, after, {request.run});
  set_status(after, request.run.ok ? TaskStatus::closed : TaskStatus::blocked,
             request.run.ok ? "its children are closed and its Cmd: passed" : "its Cmd: failed",
             changes.time());
  return save_one(changes, key, before, std::move(after));
}

}  // namespace orcr::tasks
