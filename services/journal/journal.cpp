#include "services/journal/journal.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

namespace orcr::journal {
namespace {

constexpr auto kMigrations = std::to_array<std::string_view>({R"(
  CREATE TABLE events (seq INTEGER PRIMARY KEY, ts INTEGER NOT NULL, kind TEXT NOT NULL, ref TEXT NOT NULL,
                       fields BLOB NOT NULL);
  CREATE TABLE outboxes (epoch TEXT PRIMARY KEY, taken_through INTEGER NOT NULL) WITHOUT ROWID;
)"});

// A page ends at any of these, so that one read never holds up the others.
constexpr size_t kPageEntries = 2000;
constexpr size_t kPageBytes = size_t{4} << 20;
constexpr int64_t kPageSpan = 50'000;

constexpr size_t kMaxKindsBytes = 2000;  // Each glob is tried on each event.
constexpr int64_t kEventsBetweenPruning = 1000;

bool wants(const JournalRead& request, const std::string& kind, std::string_view ref) {
  const auto matches = [&](const std::string& glob) { return fnmatch(glob.c_str(), kind.c_str(), 0) == 0; };
  return (!request.ref || *request.ref == ref) &&
         (request.kinds.empty() || std::ranges::any_of(request.kinds, matches));
}

}  // namespace

Migrations migrations() { return kMigrations; }

Journal::Journal(Store& store, Duration keep_for)
    : store_(store),
      db_(store.db()),
      keep_for_(keep_for),
      head_(db_.one<int64_t>("SELECT max(seq) FROM events").value_or(0)) {}

JournalHead Journal::append(const JournalAppend& request) {
  int64_t taken =
      db_.one<int64_t>("SELECT taken_through FROM outboxes WHERE epoch = ?", {request.epoch}).value_or(0);
  if (request.entries.empty() || request.entries.back().seq <= taken) return {head_};

  std::vector<JournalEntry> added;
  store_.write([&] {
    for (const JournalEntry& entry : request.entries) {
      if (entry.seq <= taken) continue;
      taken = entry.seq;
      added.emplace_back(entry).seq = ++head_;
      db_.run("INSERT INTO events VALUES (?, ?, ?, ?, ?)",
              {head_, entry.ts, entry.kind, entry.ref, entry.fields});
    }
    db_.run("INSERT OR REPLACE INTO outboxes VALUES (?, ?)", {request.epoch, taken});
    if (head_ - pruned_at_ >= kEventsBetweenPruning) prune();
  });
  wake_followers(added);
  return {head_};
}

// The newest event always stays, since it holds the count.
void Journal::prune() {
  pruned_at_ = head_;
  db_.run("DELETE FROM events WHERE seq <= ?", {head_ - kMostKept});
  db_.run("DELETE FROM events WHERE seq < coalesce((SELECT min(seq) FROM events WHERE ts > ?), ?)",
          {now() - keep_for_.ms, head_});
}

void Journal::wake_followers(const std::vector<JournalEntry>& added) {
  std::erase_if(followers_, [&](const Follower& follower) {
    JournalPage page{.cursor = head_, .head = head_};
    for (const JournalEntry& entry : added) {
      if (wants(follower.request, entry.kind, entry.ref)) page.entries.push_back(entry);
    }
    if (!page.entries.empty()) follower.reply(page);
    return !page.entries.empty();
  });
}

void Journal::read(JournalRead request, const Reply<JournalPage>& reply) {
  if (join(request.kinds, " ").size() > kMaxKindsBytes) {
    return reply(invalid_request(
        "too_many",
        fmt::format("the kinds take at most {} bytes in all; use a glob such as 'agent.*'", kMaxKindsBytes)));
  }
  const int64_t oldest = db_.one<int64_t>("SELECT min(seq) FROM events").value_or(1);
  const int64_t since = request.since.value_or(head_);
  if ((since != 0 && since < oldest - 1) || since > head_) {
    return reply(
        server_error(
            "cursor_expired",
            fmt::format("the journal holds events {} to {}, so it cannot go on from {}; start from 0", oldest,
                        head_, since))
            .with("oldest_seq", oldest));
  }
  const JournalPage page = page_after(request, std::max(since, oldest - 1));
  if (!request.wait || !page.entries.empty() || page.cursor < head_) return reply(page);
  const auto follower = followers_.insert(followers_.end(), {std::move(request), reply});
  reply.on_abandoned([this, follower] { followers_.erase(follower); });
}

JournalPage Journal::page_after(const JournalRead& request, int64_t cursor) {
  JournalPage page{.cursor = cursor, .head = head_};
  size_t bytes = 0;
  for (const db::Row& row :
       db_.query("SELECT seq, ts, kind, ref, fields FROM events WHERE seq > ?1 AND seq <= ?1 + ?2",
                 {cursor, kPageSpan})) {
    page.cursor = row.integer(0);
    auto kind = row.get<std::string>(2);
    if (!wants(request, kind, row.text(3))) continue;
    page.entries.push_back(
        {page.cursor, row.integer(1), std::move(kind), row.get<std::string>(3), row.get<wire::Raw>(4)});
    bytes += row.text(4).size();
    if (page.entries.size() == kPageEntries || bytes > kPageBytes) break;
  }
  return page;
}

}  // namespace orcr::journal
