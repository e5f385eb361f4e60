#include "services/tasks/views.h"

#include <arpa/inet.h>

#include <cstring>
#include <unordered_set>

#include "common/bus/frame.h"
#include "services/tasks/readiness.h"
#include "services/tasks/selection.h"
#include "services/tasks/validation.h"

namespace orcr::tasks {
namespace {

constexpr int kMostQuickRows = 200;

// So that a reply which could not be sent is never built.
Status check_reply_size(size_t bytes) {
  if (bytes > bus::kMaxReplyBytes) return bus::too_large(bytes, bus::kMaxReplyBytes);
  return {};
}

// A msgpack array 32, whose length is filled in last.
class PackedList {
 public:
  Status add(std::string_view item) {
    ORCR_CHECK(check_reply_size(bytes_.size() + item.size()));
    bytes_ += item;
    ++size_;
    return {};
  }

  wire::Raw finish() {
    const uint32_t size = htonl(size_);
    std::memcpy(&bytes_[1], &size, sizeof size);
    return {std::move(bytes_)};
  }

 private:
  std::string bytes_ = "\xdd....";
  uint32_t size_ = 0;
};

// Visits the rows that match. Their first column is the key, and the rest are `columns`.
Status each_match(const Backlog& backlog, const TaskFilter& filter, const std::string& columns,
                  const std::function<Status(const db::Row&)>& visit) {
  const Selection selection = ORCR_TRY(Selection::of(backlog, filter));
  int64_t room = filter.limit.value_or(INT32_MAX);
  for (db::Rows rows = selection.in_order("key, " + columns); room > 0 && rows.next(); --room)
    ORCR_CHECK(visit(rows));
  return {};
}

Task explained(const Backlog& backlog, Key key, Task task) {
  task.not_ready = why_not_ready(backlog, key, task, now());
  return task;
}

}  // namespace

Result<ManyTasks> show(db::Database& db, const TaskShow& request) {
  const Backlog backlog(db, request.project.id);
  ManyTasks shown;
  const Keys keys = ORCR_TRY(backlog.resolve_all(request.ids));
  size_t bytes = 0;
  for (const Key key : keys) {
    shown.tasks.push_back(explained(backlog, key, backlog.load_in_full(key)));
    ORCR_CHECK(check_reply_size(bytes += text_bytes(shown.tasks.back())));
  }
  return shown;
}

Result<PackedTasks> list(db::Database& db, const PackedTaskList& request) {
  const Backlog backlog(db, request.project.id);
  PackedList listed;
  ORCR_CHECK(each_match(backlog, request.filter, "record", [&](const db::Row& row) {
    if (request.filter.view != TaskView::blocked) return listed.add(row.text(1));
    return listed.add(wire::pack(explained(backlog, row.integer(0), row.get<Task>(1))).bytes);
  }));
  return PackedTasks{listed.finish()};
}

Result<TaskLines> list_lines(db::Database& db, const TaskListLines& request) {
  const Backlog backlog(db, request.project.id);
  std::string lines;
  ORCR_CHECK(each_match(backlog, request.filter, "id, priority, state, type, title", [&](const db::Row& row) {
    lines.append(escape_controls(row.text(1))).append("\tP").append(std::to_string(row.integer(2)));
    for (const int column : {3, 4, 5}) lines.append("\t").append(escape_controls(row.text(column)));
    if (request.filter.view == TaskView::blocked) {
      const Task task = explained(backlog, row.integer(0), backlog.load(row.integer(0)));
      const std::string cause = task.not_ready.value_or("");
      lines.append("\t").append(escape_controls(cause.substr(0, cause.find('\n'))));
    }
    lines += '\n';
    return check_reply_size(lines.size());
  }));
  return TaskLines{std::move(lines)};
}

Result<ManyTasks> graph(db::Database& db, const TaskGraph& request) {
  const Backlog backlog(db, request.project.id);
  Keys keys = ORCR_TRY(backlog.resolve_all({request.id}));
  std::unordered_set<Key> seen{keys.front()};
  ManyTasks reached;
  size_t bytes = 0;
  for (size_t next = 0; next < keys.size(); ++next) {
    const Key key = keys[next];
    Task task = backlog.load(key);
    if (task.removed_at && next > 0) continue;
    ORCR_CHECK(check_reply_size(bytes += text_bytes(task)));
    reached.tasks.push_back(std::move(task));
    for (const Keys& neighbours : {backlog.children_of(key), backlog.dependencies_of(key)}) {
      for (const Key neighbour : neighbours) {
        if (seen.insert(neighbour).second) keys.push_back(neighbour);
      }
    }
  }
  return reached;
}

Result<TaskCounts> count(db::Database& db, const TaskCount& request) {
  const Backlog backlog(db, request.project.id);
  Selection all = ORCR_TRY(Selection::of(backlog, request.scope, TaskView::all));
  const Selection ready = ORCR_TRY(Selection::of(backlog, request.scope, TaskView::ready));
  std::map<std::string, int64_t> tally = all.count_by_state();
  return TaskCounts{tally["open"], ready.count(), tally["in_progress"], tally["blocked"], tally["closed"]};
}

bool is_quick(const TaskFilter& filter) {
  const bool narrowed = filter.status || filter.type || filter.parent || filter.epic || filter.text ||
                        filter.childless || !filter.areas.empty() || !filter.labels.empty();
  const bool indexed = filter.view == TaskView::ready || filter.view == TaskView::unclosed;
  return indexed && !narrowed && filter.limit && *filter.limit <= kMostQuickRows;
}

}  // namespace orcr::tasks
