#include "common/service/store.h"

#include <fmt/format.h>

#include "common/base/random.h"
#include "common/os/resources.h"

namespace orcr {
namespace {

constexpr const char* kRuntimeTables = R"(
  CREATE TABLE _epoch (name TEXT NOT NULL);
  CREATE TABLE _outbox (id INTEGER PRIMARY KEY, ts INTEGER NOT NULL, kind TEXT NOT NULL, ref TEXT NOT NULL,
                        fields BLOB NOT NULL);
  CREATE TABLE _replies (request TEXT NOT NULL UNIQUE, ts INTEGER NOT NULL, body BLOB NOT NULL);
)";

constexpr Duration kRepliesKept = days(1);
constexpr int64_t kCommitsBetweenTidying = 64;

// Its presence tells a database that has been lost from one that was never made.
Path marker_of(const Path& file) { return file.string() + ".made"; }

Error cannot_open(const std::string& why) {
  return environment_error("store_open_failed", why + "; it was left as it is. See orcr-recovery(7)")
      .with("problem", why)
      .with("outage", "store");
}

}  // namespace

Result<std::unique_ptr<Store>> Store::open(const Path& file, Migrations migrations) {
  const bool made = os::exists(marker_of(file));
  if (made && os::size_of(file) == 0) return cannot_open(file.string() + " is missing or empty");
  try {
    std::unique_ptr<Store> store(new Store(file));
    if (made && store->db_.one<int>("PRAGMA user_version") == 0)
      return cannot_open(file.string() + " has lost its tables");
    ORCR_CHECK(store->migrate(file, migrations));
    if (!made) ORCR_CHECK(os::write_file(marker_of(file), ""));
    return store;
  } catch (const db::Failure& failure) {
    if (!failure.is_damage()) ORCR_CHECK(os::require_room(file.parent_path()));
    return cannot_open(failure.what());
  }
}

Status Store::migrate(const Path& file, Migrations migrations) {
  const auto version = db_.one<size_t>("PRAGMA user_version").value_or(0);
  if (version > migrations.size()) {
    return environment_error(
        "store_version_mismatch",
        fmt::format("{} has format {}, and this orcr reads up to {}; install the newer orcr that wrote it",
                    file.string(), version, migrations.size()));
  }
  if (version < migrations.size()) {
    db_.script("BEGIN IMMEDIATE");
    if (version == 0) {
      db_.script(kRuntimeTables);
      db_.run("INSERT INTO _epoch VALUES (?)", {new_uuid()});
    }
    for (const std::string_view script : migrations.subspan(version)) db_.script(std::string(script));
    db_.script(fmt::format("PRAGMA user_version = {}; COMMIT", migrations.size()));
  }
  epoch_ = db_.one<std::string>("SELECT name FROM _epoch").value_or("");
  return {};
}

Store::Unit::Unit(Store& store) : store_(&store), actions_before_(store.after_commit_.size()) {
  store.begin();
  store.db_.run("SAVEPOINT unit");
}

void Store::Unit::keep() { std::exchange(store_, nullptr)->db_.run("RELEASE unit"); }

Store::Unit::~Unit() {
  if (store_ == nullptr) return;
  store_->after_commit_.resize(std::min(actions_before_, store_->after_commit_.size()));
  try {
    store_->db_.script("ROLLBACK TO unit; RELEASE unit");
  } catch (const db::Failure&) {  // NOLINT(bugprone-empty-catch)
    // SQLite has undone the whole transaction by itself, which commit() will report.
  }
}

void Store::begin() {
  if (open_transaction_ && !db_.in_transaction()) throw db::Failure("the disk refused a write");
  if (!open_transaction_) db_.run("BEGIN IMMEDIATE");
  open_transaction_ = true;
}

void Store::commit() {
  while (open_transaction_ || !after_commit_.empty()) {
    if (open_transaction_) {
      begin();
      if (++commits_ % kCommitsBetweenTidying == 0) tidy();
      db_.run("COMMIT");
      open_transaction_ = false;
    }
    for (const Action& action : std::exchange(after_commit_, {})) action();
  }
}

// Done along with other writes, so that it never costs a sync of its own.
void Store::tidy() {
  // The last one sent stays, so that its number is never given out again.
  db_.run("DELETE FROM _outbox WHERE id < ?", {sent_through_});
  db_.run(
      "DELETE FROM _replies WHERE rowid < (SELECT min(rowid) FROM _replies) + 4096 AND ?1 > "
      "(SELECT ts FROM _replies ORDER BY rowid LIMIT 1) AND ts < ?1",
      {now() - kRepliesKept.ms});
}

void Store::after_commit(Action action) { after_commit_.push_back(std::move(action)); }

void Store::emit(std::string_view kind, std::string_view ref, const wire::Raw& fields) {
  begin();
  db_.run("INSERT INTO _outbox (ts, kind, ref, fields) VALUES (?, ?, ?, ?)", {now(), kind, ref, fields});
  may_have_unsent_ = true;
}

void Store::start_new_epoch() {
  begin();
  epoch_ = new_uuid();
  db_.run("UPDATE _epoch SET name = ?", {epoch_});
  db_.run("DELETE FROM _outbox");
  sent_through_ = 0;
}

std::optional<wire::Raw> Store::reply_to(std::string_view request_id) {
  return db_.one<wire::Raw>("SELECT body FROM _replies WHERE request = ?", {request_id});
}

void Store::remember_reply(std::string_view request_id, const wire::Raw& reply) {
  begin();
  db_.run("INSERT OR REPLACE INTO _replies VALUES (?, ?, ?)", {request_id, now(), reply});
}

std::optional<JournalAppend> Store::unsent_events() {
  constexpr size_t kBatchBytes = size_t{1} << 20;
  if (!may_have_unsent_) return std::nullopt;
  JournalAppend batch{.epoch = epoch_};
  size_t bytes = 0;
  for (const db::Row& row :
       db_.query("SELECT id, ts, kind, ref, fields FROM _outbox WHERE id > ? ORDER BY id", {sent_through_})) {
    batch.entries.push_back({row.integer(0), row.integer(1), row.get<std::string>(2), row.get<std::string>(3),
                             row.get<wire::Raw>(4)});
    bytes += row.text(4).size() + 128;
    if (bytes > kBatchBytes) break;
  }
  may_have_unsent_ = !batch.entries.empty();
  return may_have_unsent_ ? std::optional(std::move(batch)) : std::nullopt;
}

void Store::mark_sent(const JournalAppend& events) {
  if (events.epoch == epoch_) sent_through_ = events.entries.back().seq;
}

}  // namespace orcr
