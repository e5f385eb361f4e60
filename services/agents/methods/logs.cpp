// agent.logs: the last response from the store, and entries from the transcript.
#include <algorithm>

#include "services/agents/desk.h"

namespace orcr::agents {
namespace {

constexpr size_t kTranscriptPiece = size_t{1} << 20;
constexpr size_t kPageBytes = size_t{32} << 20;
constexpr int64_t kLongestTail = int64_t{256} << 20;
constexpr Duration kLongestLag = seconds(1);

struct Page {
  std::vector<LogEntry> entries;
  int64_t end = 0;
  bool more = false;
};

Page read_page(const Provider& provider, const Path& file, int64_t offset, int64_t end, size_t most_bytes) {
  Page page{.end = offset};
  for (size_t bytes = 0; !page.more;) {
    const std::string lines = os::read_lines(file, page.end, end, kTranscriptPiece);
    if (lines.empty()) break;
    page.end += std::ssize(lines);
    for (const std::string_view line : lines_of(lines)) {
      const auto record = wire::Document::from_json(line);
      for (LogEntry& entry : record ? provider.entries(*record) : std::vector<LogEntry>()) {
        bytes += entry.text.size() + 100;
        page.entries.push_back(std::move(entry));
      }
    }
    page.more = bytes > most_bytes && page.end < end;
  }
  return page;
}

// From ever further back. A first line that is cut does not parse, and so is passed over.
Page read_tail(const Provider& provider, const Path& file, int64_t end, size_t count) {
  for (int64_t window = 65536;; window *= 4) {
    Page page = read_page(provider, file, std::max<int64_t>(0, end - window), end, SIZE_MAX);
    if (page.entries.size() < count && window < std::min(end, kLongestTail)) continue;
    page.entries.erase(page.entries.begin(),
                       page.entries.end() - static_cast<ptrdiff_t>(std::min(count, page.entries.size())));
    return page;
  }
}

Path transcript_of(const Record& record) {
  return record.provider().traits().keeps_transcript ? Path(record.session.transcript)
                                                     : record.folder() / spool::kFile;
}

// A cursor is "OFFSET FILE". One for another file, as after /clear, stands for the start of this one.
int64_t offset_of(const std::optional<std::string>& cursor, const Path& file) {
  const std::string text = cursor.value_or("");
  return text.ends_with(" " + file.filename().string())
             ? parse_integer(text.substr(0, text.find(' '))).value_or(0)
             : 0;
}

AgentLog log_of(const Record& record) {
  return {record.uuid(), record.agent.path, record.agent.created_at,
          record.has_ended() ? "latest_ended" : "active"};
}

Error no_transcript(const Record& record, std::string_view cause, const std::string& why) {
  return unavailable(
      record, cause,
      record.agent.path + " has no transcript: " + why + "; see: orcr agent ls " + record.uuid());
}

void send_entries(Desk desk, const Record& record, const AgentLogs& request, const Reply<AgentLog>& reply) {
  const Path file = transcript_of(record);
  if (!request.follow && file.empty())
    return reply(no_transcript(record, "no_session", "it has taken no prompt"));
  if (record.has_ended() && !request.follow && !os::exists(file))
    return reply(no_transcript(record, "not_found", file.string() + " is not there"));

  AgentLog log = log_of(record);
  if (record.may_have_process && request.follow) log.resolved = "active";  // There may be more yet.
  desk.slow_reads.run(
      reply,
      [&provider = record.provider(), file, request] {
        const int64_t end = os::size_of(file);
        return request.tail ? read_tail(provider, file, end, std::max(0, *request.tail))
                            : read_page(provider, file, offset_of(request.after, file), end, kPageBytes);
      },
      [log, file, reply](Page page) mutable {
        log.entries = std::move(page.entries);
        log.cursor = fmt::format("{} {}", page.end, file.filename().string());
        log.more = page.more;
        reply(log);
      });
}

Status logs(Desk desk, const AgentLogs& request, const Reply<AgentLog>& reply) {
  if (request.last_response && (request.tail || request.follow)) {
    return invalid_request("conflicting_flags",
                           "--last-response goes with neither --tail nor --follow; leave those out");
  }
  const RecordPtr record = ORCR_TRY(Selector(desk.records, request).one(request.target));
  if (request.last_response) {
    auto text = desk.records.response(record->uuid());
    if (!text) return unavailable(*record, "no_final_response", no_reply_error(*record).message);
    AgentLog log = log_of(*record);
    log.response = FinalText{std::move(*text)};
    reply(log);
    return {};
  }

  const auto once = std::make_shared<bool>(true);
  const auto send = [=] {
    if (std::exchange(*once, false)) send_entries(desk, *record, request, reply);
  };
  if (request.follow && request.after) {
    const auto has_news = [record, after = request.after] {
      const Path file = transcript_of(*record);
      const int64_t read =
          record->provider().traits().keeps_transcript ? record->session.transcript_read : record->spool_read;
      return read > offset_of(after, file) || (record->has_ended() && !record->may_have_process);
    };
    hold(reply, desk.fleet.until({record}, has_news, send));
  } else {
    // Whoever has just seen the turn end expects to find its last words.
    const auto is_caught_up = [record] {
      return !record->session.transcript_lags || !record->may_have_process || !is_settled(*record);
    };
    const Duration lag = millis(record->agent.last_status_change_at + kLongestLag.ms - now());
    hold(reply, desk.fleet.until({record}, is_caught_up, send), desk.service.loop().after(lag, send));
  }
  return {};
}

}  // namespace

void offer_logs(Desk desk) { offer_later<AgentLogs>(desk, logs); }

}  // namespace orcr::agents
