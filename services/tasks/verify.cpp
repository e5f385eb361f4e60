#include "services/tasks/verify.h"

#include <fmt/format.h>

#include "services/tasks/readiness.h"
#include "services/tasks/schema.h"

namespace orcr::tasks {
namespace {

Error problem(std::string text) { return environment_error("store_open_failed", std::move(text)); }

Result<int64_t> verify_project(const Backlog& backlog) {
  int64_t tasks = 0;
  for (
      const db::Row& row : backlog.db().query(
          R"(SELECT key, record, id, title, (SELECT count(*) FROM edges CROSS JOIN tasks AS other ON other.key = awaits
                                              WHERE task = tasks.key)
              FROM tasks NOT INDEXED WHERE project = ?)",
          {backlog.project()})) {
    const Task task = row.get<Task>(1);
    const WaitsCheck waits = check_waits(backlog, row.integer(0));
    if (task.id != row.text(2) || task.title != row.text(3) ||
        std::ssize(task.depends_on) != row.integer(4) || waits.stored != waits.actual) {
      return problem(fmt::format("the task {} disagrees with its record", row.text(2)));
    }
    ++tasks;
  }
  return tasks;
}

}  // namespace

Result<int64_t> verify(const Path& file) try {
  db::Database db(file, db::Database::Access::read_only);
  db.script("PRAGMA cache_size = -32768; BEGIN");
  const auto version = db.one<size_t>("PRAGMA user_version");
  if (version > kMigrations.size()) return problem("a newer orcr wrote it");
  if (version == 0) return problem("it holds no task store");
  const std::string verdict = db.one<std::string>("PRAGMA integrity_check(1)").value_or("");
  if (verdict != "ok") return problem(replace_all(verdict, "\n", " "));
  int64_t tasks = 0;
  for (const std::string& id : db.all<std::string>("SELECT id FROM projects")) {
    tasks += ORCR_TRY(verify_project(Backlog(db, id)));
  }
  return tasks;
} catch (const db::Failure& failure) {
  return problem(failure.what());
}

}  // namespace orcr::tasks
