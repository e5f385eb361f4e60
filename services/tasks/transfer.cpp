#include "services/tasks/transfer.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "services/tasks/edit.h"

namespace orcr::tasks {
namespace {

constexpr size_t kExportChunkBytes = size_t{1} << 20;

bool says_the_same(const Task& one, const Task& other) {
  const auto gist = [](const Task& task) {
    return std::tie(task.title, task.description, task.acceptance, task.status, task.priority, task.labels);
  };
  return gist(one) == gist(other);
}

// Another tracker's record knows nothing of the work that orcr did on the task.
void keep_what_only_orcr_knows(const Task& stored, Task& task) {
  task.attempts = stored.attempts;
  task.tokens = stored.tokens;
  task.budget_tokens = stored.budget_tokens;
  task.metadata.insert(stored.metadata.begin(), stored.metadata.end());
  if (task.areas.empty()) task.areas = stored.areas;
  if (task.tier == Tier::balanced) task.tier = stored.tier;
  if (task.created_at == 0) task.created_at = stored.created_at;
  if (task.status != stored.status) return;
  task.owner = stored.owner;
  if (!task.commit) task.commit = stored.commit;
}

class Loader {
 public:
  Loader(Changes& changes, Batch& batch) : changes_(&changes), backlog_(&changes.backlog()), batch_(&batch) {}

  Status run(const LoadOptions& options) {
    for (Entry& entry : batch_->entries) ORCR_CHECK(admit(entry, options.caller_task));
    for (const Winner& winner : winners_) {
      Entry& entry = *winner.entry;
      if (entry.parent && is_missing(entry, "has the parent", *entry.parent)) entry.parent.reset();
    }
    // From the end, so that it is the line that closes a cycle that loses its parent.
    for (size_t left = winners_.size(); left > 0; --left) drop_circular_parent(*winners_[left - 1].entry);
    for (const Winner& winner : winners_) {
      if (depth_of(*winner.entry) > kMaxNesting)
        return too_deep(winner.entry->id).with("line", winner.entry->line);
    }
    int64_t stored = 0;
    for (const Winner& winner : winners_) {
      store(winner);
      tell_progress(options.progress, "stored", ++stored);
    }
    return changes_->settle([this](const Cycle& cycle) { return break_cycle(cycle); });
  }

 private:
  using Entry = Batch::Entry;
  struct Winner {
    Entry* entry;
    Key key;
    bool is_new;
  };

  Status admit(Entry& entry, const std::optional<std::string>& caller_task) {
    const auto key = backlog_->find(entry.id);
    if (entry.origin == Record::Origin::tombstone) {
      ++batch_->report.skipped;
    } else if (!key) {
      ++batch_->report.created;
      return win({&entry, changes_->reserve(entry.id), true});
    } else if (const Task stored = backlog_->load(*key); entry.updated_at > stored.updated_at) {
      ORCR_CHECK(refuse_own_task(caller_task, entry.id));
      ++batch_->report.updated;
      return win({&entry, *key, false});
    } else {
      ++batch_->report.unchanged;
      if (entry.updated_at == stored.updated_at && !says_the_same(entry.take_task(), stored)) {
        batch_->warn(entry.line, entry.id + " differs, but was left as it is; give it a later updated_at");
      }
    }
    batch_->by_id.erase(entry.id);
    return {};
  }

  Status win(const Winner& winner) {
    winners_.push_back(winner);
    lines_[winner.key] = winner.entry->line;
    return {};
  }

  // It warns too.
  bool is_missing(const Entry& entry, std::string_view relation, const std::string& id) {
    if (changes_->find(id)) return false;
    batch_->warn(entry.line,
                 fmt::format("{} {} {}, which is missing; the edge was dropped", entry.id, relation, id));
    return true;
  }

  [[nodiscard]] std::optional<std::string> parent_to_be(const std::string& id) const {
    if (const auto won = batch_->by_id.find(id); won != batch_->by_id.end()) return won->second->parent;
    const auto parent = backlog_->parent_of(backlog_->find(id).value_or(0));
    return parent ? std::optional(backlog_->id_of(*parent)) : std::nullopt;
  }

  // 0 also if it would be its own ancestor. It stops counting past the limit.
  [[nodiscard]] size_t depth_of(const Entry& entry) const {
    size_t depth = 0;
    for (auto at = entry.parent; at && depth <= kMaxNesting; at = parent_to_be(*at), ++depth) {
      if (*at == entry.id) return 0;
    }
    return depth;
  }

  void drop_circular_parent(Entry& entry) {
    if (!entry.parent || depth_of(entry) > 0) return;
    batch_->warn(entry.line, fmt::format("the parent {} of {} closes a cycle; the edge was dropped",
                                         *entry.parent, entry.id));
    entry.parent.reset();
  }

  void store(const Winner& winner) {
    Task task = winner.entry->take_task();
    std::erase_if(task.depends_on,
                  [&](const std::string& id) { return is_missing(*winner.entry, "depends on", id); });
    const auto before = winner.is_new ? std::nullopt : std::optional(backlog_->load(winner.key));
    if (winner.entry->origin == Record::Origin::orcr) {
      if (task.type == "epic") changes_->keep_open(winner.key);
    } else if (before) {
      keep_what_only_orcr_knows(*before, task);
    }
    if (task.created_at == 0) task.created_at = task.updated_at > 0 ? task.updated_at : changes_->time();
    if (task.updated_at == 0) task.updated_at = task.created_at;
    changes_->save(winner.key, before ? &*before : nullptr, std::move(task));
  }

  // Drops the dependency that comes last in the file.
  Result<size_t> break_cycle(const Cycle& cycle) {
    const auto line_of = [&](const Step& step) {
      if (!step.is_dependency) return int64_t{-1};
      if (dropped_.contains({step.from, step.to})) return INT64_MAX;
      const auto line = lines_.find(step.from);
      return line != lines_.end() ? line->second : -1;
    };
    const auto last = std::ranges::max_element(cycle, {}, line_of);
    const int64_t line = line_of(*last);
    if (line < 0) return cycle_error(*backlog_, cycle);
    if (dropped_.insert({last->from, last->to}).second) {
      const Task before = backlog_->load(last->from);
      const std::string id = backlog_->id_of(last->to);
      Task after = before;
      std::erase(after.depends_on, id);
      changes_->save(last->from, &before, std::move(after));
      batch_->warn(
          line, fmt::format("{} depends on {}, which closes a cycle; the edge was dropped", before.id, id));
    }
    return static_cast<size_t>(last - cycle.begin());
  }

  Changes* changes_;
  const Backlog* backlog_;
  Batch* batch_;  // Once all are admitted, its `by_id` holds only the winners.
  std::vector<Winner> winners_;
  std::unordered_map<Key, int64_t> lines_;
  std::set<std::pair<Key, Key>> dropped_;
};

}  // namespace

Result<ImportReport> load(TaskStore& store, const Project& project, Batch batch, const LoadOptions& options) {
  return store.store->write([&]() -> Result<ImportReport> {
    Changes changes(store, project, Author::file);
    if (options.replace) changes.erase_all();
    ORCR_CHECK(Loader(changes, batch).run(options));
    const ImportReport& report = batch.report;
    if (options.replace || report.created + report.updated > 0) {
      store.store->emit(project.id, TasksLoaded{project.id, report.created, report.updated});
    }
    return report;
  });
}

void each_task(const Backlog& backlog, const std::function<void(Task)>& visit) {
  for (const db::Row& row : backlog.db().query("SELECT record, list FROM tasks NOT INDEXED LEFT JOIN "
                                               "evidence ON task = key WHERE project = ? ORDER BY key",
                                               {backlog.project()})) {
    Task task = row.get<Task>(0);
    task.evidence = row.maybe<std::vector<Evidence>>(1);
    visit(std::move(task));
  }
}

Result<TaskFile> export_tasks(db::Database& db, const TaskExport& request) {
  const os::Fd file = ORCR_TRY(os::open_file(request.file, O_WRONLY | O_CREAT | O_TRUNC));
  TaskFile exported{request.file};
  std::string lines;
  Status written;
  each_task(Backlog(db, request.project.id), [&](const Task& task) {
    ++exported.tasks;
    lines += wire::to_json(task) + '\n';
    if (lines.size() > kExportChunkBytes && written)
      written = os::write_all(file.get(), std::exchange(lines, {}));
  });
  ORCR_CHECK(written ? os::write_all(file.get(), lines) : written);
  return exported;
}

}  // namespace orcr::tasks
