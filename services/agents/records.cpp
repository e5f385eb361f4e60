#include "services/agents/records.h"

#include <algorithm>

namespace orcr::agents {
namespace {

constexpr auto kMigrations = std::to_array<std::string_view>({R"(
  CREATE TABLE agents (id INTEGER PRIMARY KEY, uuid TEXT NOT NULL UNIQUE, path TEXT NOT NULL, request TEXT NOT NULL,
                       created_at INTEGER NOT NULL, ended_at INTEGER, finished INTEGER NOT NULL DEFAULT 0,
                       record BLOB NOT NULL);
  CREATE INDEX agents_by_path ON agents (path);
  CREATE INDEX agents_by_request ON agents (request);
  CREATE INDEX agents_by_end ON agents (ended_at) WHERE ended_at IS NOT NULL;
  CREATE INDEX agents_unfinished ON agents (id) WHERE finished = 0;
  CREATE TABLE responses (uuid TEXT PRIMARY KEY REFERENCES agents (uuid) ON DELETE CASCADE, text TEXT NOT NULL);
  CREATE TABLE sends (request TEXT PRIMARY KEY, uuid TEXT NOT NULL REFERENCES agents (uuid) ON DELETE CASCADE,
                      outcome BLOB NOT NULL);
  CREATE INDEX sends_by_agent ON sends (uuid);
  CREATE TABLE leases (id TEXT PRIMARY KEY, uuid TEXT NOT NULL);
  CREATE TABLE reservations (name TEXT PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE left_folders (folder TEXT PRIMARY KEY);
)"});

size_t shared_length(std::string_view one, std::string_view other) {
  return std::ranges::mismatch(one, other).in1 - one.begin();
}

}  // namespace

Migrations migrations() { return kMigrations; }

Records::Records(Store& store) : store_(store), db_(store.db()) {
  for (const RecordPtr& record : unfinished_by_age()) {
    unfinished_[record->uuid()] = record;
    if (!record->has_ended()) holders_[record->agent.path] = record;
  }
}

std::vector<RecordPtr> Records::unfinished_by_age() {
  std::vector<RecordPtr> records;
  for (const db::Row& row : db_.query("SELECT uuid, record FROM agents WHERE finished = 0 ORDER BY id"))
    records.push_back(adopt(row));
  return records;
}

void Records::add(const RecordPtr& record, const std::string& request_id) {
  const Agent& agent = record->agent;
  db_.run("INSERT INTO agents (uuid, path, request, created_at, record) VALUES (?, ?, ?, ?, ?)",
          {agent.uuid, agent.path, request_id, agent.created_at, wire::pack(*record)});
  unfinished_[agent.uuid] = holders_[agent.path] = record;
}

void Records::save(const Record& record, const wire::Raw& packed) {
  const Agent& agent = record.agent;
  const bool finished = record.has_ended() && !record.may_have_process;
  store_.write([&] {
    // Naming an indexed column, even unchanged, would rewrite its index at every hook.
    db_.run("UPDATE agents SET record = ? WHERE uuid = ?", {packed, agent.uuid});
    if (record.has_ended())
      db_.run("UPDATE agents SET ended_at = ?, finished = ? WHERE uuid = ?",
              {agent.ended_at, finished, agent.uuid});
  });
  const auto holder = holders_.find(agent.path);
  if (record.has_ended() && holder != holders_.end() && holder->second.get() == &record)
    holders_.erase(holder);
  if (finished) unfinished_.erase(agent.uuid);
}

// There is one object for each unfinished agent, so whoever holds it sees every change.
RecordPtr Records::adopt(const db::Row& row) {
  const auto known = unfinished_.find(row.get<std::string>(0));
  return known != unfinished_.end() ? known->second : std::make_shared<Record>(row.get<Record>(1));
}

RecordPtr Records::first_of(db::Rows rows) { return rows.next() ? adopt(rows) : nullptr; }

RecordPtr Records::by_uuid(const std::string& uuid) {
  const auto known = unfinished_.find(uuid);
  return known != unfinished_.end()
             ? known->second
             : first_of(db_.query("SELECT uuid, record FROM agents WHERE uuid = ?", {uuid}));
}

RecordPtr Records::by_request(const std::string& request_id) {
  return first_of(db_.query("SELECT uuid, record FROM agents WHERE request = ?", {request_id}));
}

RecordPtr Records::latest_at(const std::string& path, Timestamp as_of) {
  return first_of(
      db_.query("SELECT uuid, record FROM agents WHERE path = ? AND created_at <= ? ORDER BY id DESC LIMIT 1",
                {path, as_of}));
}

Strings Records::uuids_starting(const std::string& prefix, int limit) {
  return db_.all<std::string>(
      "SELECT uuid FROM agents WHERE uuid >= ?1 AND uuid < ?1 || 'g' ORDER BY uuid LIMIT ?2",
      {prefix, limit});
}

std::string short_id_in(db::Database& db, const std::string& uuid) {
  const auto before = db.one<std::string>("SELECT max(uuid) FROM agents WHERE uuid < ?", {uuid});
  const auto after = db.one<std::string>("SELECT min(uuid) FROM agents WHERE uuid > ?", {uuid});
  const size_t shared =
      std::max(shared_length(uuid, before.value_or("")), shared_length(uuid, after.value_or("")));
  return uuid.substr(0, std::max<size_t>(8, shared + 1));
}

std::vector<RecordPtr> Records::ended(Timestamp after, const std::string& path_prefix) {
  std::vector<RecordPtr> records;
  for (const db::Row& row :
       db_.query("SELECT uuid, record FROM agents WHERE ended_at > ?1 AND +path >= ?2 AND +path < ?2 || '~'",
                 {after, path_prefix}))
    records.push_back(adopt(row));
  return records;
}

void Records::set_response(const std::string& uuid, const std::optional<std::string>& text) {
  store_.write([&] {
    if (text && !trim(*text).empty()) {
      db_.run("INSERT OR REPLACE INTO responses VALUES (?, ?)", {uuid, *text});
    } else {
      db_.run("DELETE FROM responses WHERE uuid = ?", {uuid});
    }
  });
}

std::optional<std::string> Records::response(const std::string& uuid) {
  return db_.one<std::string>("SELECT text FROM responses WHERE uuid = ?", {uuid});
}

void Records::set_outcome(const std::string& request_id, const SendOutcome& outcome) {
  store_.write([&] {
    db_.run("INSERT OR REPLACE INTO sends VALUES (?, ?, ?)",
            {request_id, outcome.delivery.uuid, wire::pack(outcome)});
  });
}

std::optional<SendOutcome> Records::outcome(const std::string& request_id) {
  return db_.one<SendOutcome>("SELECT outcome FROM sends WHERE request = ?", {request_id});
}

}  // namespace orcr::agents
