// loop.logs: orcr's notes and the runs' own output, merged by time.

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "services/scheduler/methods.h"

namespace orcr::scheduler {
namespace {

constexpr size_t kMostLines = 500'000;
constexpr size_t kMostBytes = size_t{64} << 20;

// Newest first.
struct Output {
  size_t most_lines;
  size_t bytes = 0;
  std::vector<LoopLogLine> lines = {};

  [[nodiscard]] bool is_full() const { return lines.size() >= most_lines || bytes >= kMostBytes; }
};

// The inode finds a log again after it has been rotated.
struct LogPlace {
  int64_t inode = 0;
  int64_t offset = 0;
  ORCR_FIELDS(LogPlace, inode, offset);
};

struct LogCursor {
  int64_t note = 0;
  int64_t newest_run = 0;
  std::map<std::string, LogPlace> open;  // By run uuid. Every other run up to the newest has been read whole.
  ORCR_FIELDS(LogCursor, note, newest_run, open);
};

struct RunToRead {
  LoopRun run;
  Path file;
  LogPlace place;
};

// From its place on, which it moves. Newest first, so that a tail can stop early.
void read_run(RunToRead& source, Output& output) {
  const LogPlace from = source.place;
  const std::vector<os::Fd> files = os::open_rotated(source.file);
  for (const os::Fd& file : files) {
    struct stat info{};
    fstat(file.get(), &info);
    const bool is_known = std::cmp_equal(info.st_ino, from.inode);
    const int64_t start = lseek(file.get(), is_known ? from.offset : 0, SEEK_SET);
    std::string text = os::read_all(file.get()).value_or("");
    text.erase(text.rfind('\n') + 1);
    if (&file == files.data()) source.place = {static_cast<int64_t>(info.st_ino), start + std::ssize(text)};
    const auto records = lines_of(text);
    for (auto record = records.rbegin(); record != records.rend() && !output.is_full(); ++record) {
      if (auto line = wire::from_json<RunLogLine>(*record)) {
        output.bytes += line->text.size();
        output.lines.push_back(
            {source.run.run_id, LogSource::command, line->ts, std::move(line->text), line->stream});
      }
    }
    if (is_known || output.is_full()) return;
  }
}

LoopLog read_all_runs(LoopLog log, LogCursor cursor, std::vector<RunToRead> sources, size_t tail) {
  cursor.open.clear();
  Output output{tail};
  for (RunToRead& source : sources) {
    if (output.lines.size() >= tail && source.run.ended_at) continue;
    output.most_lines =
        output.lines.size() + tail;  // Runs may overlap, so any of them may have the last lines.
    if (!output.is_full() || !source.run.ended_at) read_run(source, output);
    if (!source.run.ended_at) cursor.open[source.run.uuid] = source.place;
  }
  log.lines.insert(log.lines.begin(), std::make_move_iterator(output.lines.rbegin()),
                   std::make_move_iterator(output.lines.rend()));
  std::ranges::stable_sort(log.lines, {}, &LoopLogLine::ts);
  log.lines.erase(log.lines.begin(),
                  log.lines.end() - static_cast<ptrdiff_t>(std::min(tail, log.lines.size())));
  log.cursor = wire::to_json(cursor);
  return log;
}

class LogRequest : public std::enable_shared_from_this<LogRequest> {
 public:
  using Followers = std::multimap<std::string, std::weak_ptr<LogRequest>>;

  LogRequest(Parts parts, LoopLogs request, Reply<LoopLog> reply)
      : parts_(parts), request_(std::move(request)), reply_(std::move(reply)) {}

  Status begin(Followers& followers) {
    loop_ = ORCR_TRY(parts_.ledger.loop_named(request_.name));
    if (request_.run) run_id_ = ORCR_TRY(parts_.ledger.run(loop_, *request_.run)).run.run_id;
    if (request_.after) cursor_ = ORCR_TRY(wire::from_json<LogCursor>(*request_.after));
    reply_.on_abandoned([keep = shared_from_this()] {});
    std::erase_if(followers, [](const auto& follower) { return follower.second.expired(); });
    followers.emplace(loop_.uuid, weak_from_this());
    read();
    return {};
  }

  void read_soon() {
    changed_ = true;
    if (!reading_) timer_ = parts_.service.loop().after(millis(0), [this] { read(); });
  }

 private:
  void read() {
    if (std::exchange(reading_, true)) return;
    changed_ = false;
    LogCursor next = cursor_;
    const size_t tail = request_.tail ? std::clamp<size_t>(*request_.tail, 0, kMostLines) : kMostLines;
    LoopLog log{.lines = notes(next, tail), .ended = has_ended()};
    auto sources = request_.source == LogSource::orcr ? std::vector<RunToRead>() : runs(next);
    parts_.slow_reads.run(
        reply_, [=] { return read_all_runs(log, next, sources, tail); },
        [self = shared_from_this()](const LoopLog& read) {
          self->reading_ = false;
          if (!self->request_.after || !read.lines.empty() || read.ended) return self->reply_(read);
          if (self->changed_) self->read();
        });
  }

  bool has_ended() {
    if (!run_id_.empty()) return parts_.ledger.run(loop_, run_id_).map(&StoredRun::has_ended).value_or(true);
    return parts_.ledger.loop(loop_.uuid).status == LoopStatus::ended &&
           parts_.ledger.open_runs(loop_.uuid).empty();
  }

  std::vector<LoopLogLine> notes(LogCursor& next, size_t tail) {
    db::Database& db = parts_.ledger.store().db();
    next.note = db.one<int64_t>("SELECT max(id) FROM notes").value_or(0);
    std::vector<LoopLogLine> lines;
    if (request_.source == LogSource::command) return lines;
    for (const db::Row& row : db.query("SELECT run, ts, text FROM notes WHERE loop = ?1 AND id > ?2 AND ?3 "
                                       "IN ('', run) ORDER BY id DESC LIMIT ?4",
                                       {loop_.uuid, cursor_.note, run_id_, tail})) {
      lines.push_back({row.get<std::string>(0), LogSource::orcr, row.integer(1), row.get<std::string>(2)});
    }
    std::ranges::reverse(lines);
    return lines;
  }

  // Newest first. The folders of those that are open are watched before they are read.
  std::vector<RunToRead> runs(LogCursor& next) {
    std::vector<RunToRead> sources;
    folders_.clear();
    for (const db::Row& row : parts_.ledger.store().db().query(
             "SELECT id, uuid, record FROM runs WHERE loop = ?1 AND ?2 IN ('', run_id) ORDER BY id DESC",
             {loop_.uuid, run_id_})) {
      next.newest_run = std::max(next.newest_run, row.integer(0));
      const auto known = cursor_.open.find(row.get<std::string>(1));
      if (row.integer(0) <= cursor_.newest_run && known == cursor_.open.end()) continue;
      const LoopRun run = row.get<StoredRun>(2).run;
      const Path folder = parts_.ledger.folder_of(run);
      sources.push_back({run, folder / "run.log", known == cursor_.open.end() ? LogPlace() : known->second});
      if (request_.after && !run.ended_at)
        folders_.push_back(parts_.service.loop()
                               .on_change(folder, [this](std::string_view) { read_soon(); })
                               .value_or(Watch()));
    }
    return sources;
  }

  Parts parts_;
  LoopLogs request_;
  Reply<LoopLog> reply_;
  LoopInfo loop_;
  std::string run_id_;
  LogCursor cursor_;
  std::vector<Watch> folders_;
  Watch timer_;
  bool reading_ = false;
  bool changed_ = false;
};

}  // namespace

void offer_logs(Parts parts) {
  const auto followers = std::make_shared<LogRequest::Followers>();
  parts.ledger.on_note = [followers](const std::string& loop_uuid) {
    for (auto [follower, end] = followers->equal_range(loop_uuid); follower != end; ++follower) {
      if (const auto request = follower->second.lock()) request->read_soon();
    }
  };
  parts.service.on_later<LoopLogs>([parts, followers](const LoopLogs& request, const Reply<LoopLog>& reply) {
    return std::make_shared<LogRequest>(parts, request, reply)->begin(*followers);
  });
}

}  // namespace orcr::scheduler
