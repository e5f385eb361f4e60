#include "services/repo/ledger.h"

#include <fmt/format.h>

namespace orcr::repo {
namespace {

constexpr std::array<std::string_view, 1> kLedgerMigrations{R"(
  CREATE TABLE worktrees (
    number INTEGER PRIMARY KEY, project TEXT NOT NULL, name TEXT NOT NULL, use TEXT NOT NULL,
    holder TEXT, ready INTEGER NOT NULL DEFAULT 0, used_at INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE verdicts (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, passed INTEGER, failed INTEGER);
  CREATE TABLE landings (project TEXT, task TEXT, commit_id TEXT, PRIMARY KEY (project, task, commit_id))
    WITHOUT ROWID;
)"};

constexpr int kVerdictsKept = 10'000;

}  // namespace

Migrations Ledger::migrations() { return kLedgerMigrations; }

Ledger::Ledger(Store& store, Path folder) : store_(store), folder_(std::move(folder)) {}

void Ledger::run(std::string_view sql, db::Params params) {
  store_.write([&] { store_.db().run(sql, params); });
}

std::vector<Pooled> Ledger::select(std::string_view condition, db::Params params) {
  std::vector<Pooled> found;
  const std::string sql =
      fmt::format("SELECT number, project, name, use, holder, ready FROM worktrees WHERE {}", condition);
  for (const db::Row& row : store_.db().query(sql, params)) {
    const int number = row.get<int>(0);
    if (retiring_.contains(number)) continue;
    const Path path = folder_ / row.text(1) / fmt::format("{}-{}", row.text(2), number);
    found.push_back({{number, path}, row.get<Use>(3), row.maybe<std::string>(4), row.get<bool>(5)});
  }
  return found;
}

std::optional<Pooled> Ledger::held_by(const Project& project, const std::string& holder, Use use) {
  const auto held = select("project = ? AND use = ? AND holder = ?", {project.id, use, holder});
  return held.empty() ? std::nullopt : std::optional(held.front());
}

Pooled Ledger::take(const Project& project, const std::string& holder, Use use) {
  if (const auto held = held_by(project, holder, use)) return *held;
  // The one used last is the warmest, and the nearest to the tip.
  const auto idle =
      select("project = ? AND use = ? AND holder IS NULL ORDER BY used_at DESC", {project.id, use});
  if (idle.empty()) {
    // The number gives the ports, so the lowest free one is used.
    run("INSERT INTO worktrees (number, project, name, use, holder) SELECT min(free), ?, ?, ?, ? FROM "
        "(SELECT 1 AS free UNION SELECT number + 1 FROM worktrees EXCEPT SELECT number FROM worktrees)",
        {project.id, Path(project.root).filename().native(), use, holder});
  } else {
    run("UPDATE worktrees SET holder = ? WHERE number = ?", {holder, idle.front().worktree.number});
  }
  return held_by(project, holder, use).value_or(Pooled{});
}

void Ledger::mark_ready(const Worktree& worktree) {
  run("UPDATE worktrees SET ready = 1 WHERE number = ?", {worktree.number});
}

void Ledger::give_back(const Worktree& worktree) {
  run("UPDATE worktrees SET holder = NULL, ready = 0, used_at = ? WHERE number = ?",
      {now(), worktree.number});
}

void Ledger::forget(const Worktree& worktree) {
  run("DELETE FROM worktrees WHERE number = ?", {worktree.number});
  retiring_.erase(worktree.number);
}

std::vector<Pooled> Ledger::pool_of(const Project& project) { return select("project = ?", {project.id}); }

std::vector<Worktree> Ledger::give_back_clean() {
  std::vector<Worktree> worktrees;
  for (const Pooled& pooled : select("use = ? AND holder IS NOT NULL", {Use::clean})) {
    give_back(pooled.worktree);
    worktrees.push_back(pooled.worktree);
  }
  return worktrees;
}

Verdict Ledger::verdict(const std::string& key) {
  db::Rows rows = store_.db().query("SELECT passed, failed FROM verdicts WHERE key = ?", {key});
  return rows.next() ? Verdict{rows.get<bool>(0), rows.get<bool>(1)} : Verdict{};
}

void Ledger::record(const std::string& key, Verdict verdict) {
  run("REPLACE INTO verdicts (key, passed, failed) VALUES (?, ?, ?)", {key, verdict.passed, verdict.failed});
  run("DELETE FROM verdicts WHERE id <= ?", {store_.db().last_rowid() - kVerdictsKept});
}

void Ledger::record_landing(const Site& site, const std::string& commit) {
  run("INSERT OR IGNORE INTO landings VALUES (?, ?, ?)", {site.project.id, site.task, commit});
}

Strings Ledger::landings(const Site& site) {
  return store_.db().all<std::string>("SELECT commit_id FROM landings WHERE project = ? AND task = ?",
                                      {site.project.id, site.task});
}

void Ledger::forget_landings(const Site& site) {
  run("DELETE FROM landings WHERE project = ? AND task = ?", {site.project.id, site.task});
}

}  // namespace orcr::repo
