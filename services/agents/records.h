// Every agent there has been, in the database. Those that have not ended are in memory too.
#pragma once

#include "common/service/store.h"
#include "services/agents/providers/provider.h"

namespace orcr::agents {

// A prompt that has been counted as an input, and has no receipt yet.
struct Delivery {
  std::string request;  // Of the send; empty for an agent's first prompt.
  bool typed = false;   // Or about to be. Until then it waits for the provider to be ready for it.

  int64_t size = 0;
  std::optional<Duration> enter_after;
  ORCR_FIELDS(Delivery, request, typed, size, enter_after);
};

struct Record {
  Agent agent;
  std::string adapter;
  bool trust = false;
  Turn turn;
  Session session;
  std::optional<Delivery> delivery;
  std::string reply_owed_to;  // The request of a `send --wait` whose turn is under way.
  std::string terminal_id;
  std::string workspace;  // Where its pane is.
  int64_t spool_read = 0;
  int64_t status_since = 0;  // This and the next two: on the awake clock.
  int64_t last_activity = 0;
  std::optional<int64_t> deadline;
  bool may_have_process = false;
  std::optional<Stranger> stranger;  // An unmanaged agent, as its bridge last saw it.
  ORCR_FIELDS(Record, agent, adapter, trust, turn, session, delivery, reply_owed_to, terminal_id, workspace,
              spool_read, status_since, last_activity, deadline, may_have_process, stranger);

  [[nodiscard]] const std::string& uuid() const { return agent.uuid; }
  [[nodiscard]] bool has_ended() const { return agent.status == AgentStatus::ended; }
  [[nodiscard]] bool is_gone() const { return has_ended() || agent.status == AgentStatus::lost; }
  [[nodiscard]] Path folder() const { return Path(agent.data_dir) / spool::kFolder; }
  [[nodiscard]] const Provider& provider() const { return *adapter_named(adapter); }
};
using RecordPtr = std::shared_ptr<Record>;

// What became of a send, for a caller that asks again after a restart.
struct SendOutcome {
  AgentDelivery delivery;
  bool accepted = false;
  std::optional<Error> error;
  ORCR_FIELDS(SendOutcome, delivery, accepted, error);
};

Migrations migrations();

// The shortest start of the uuid that no other has, of 8 characters or more.
std::string short_id_in(db::Database& db, const std::string& uuid);

class Records {
 public:
  explicit Records(Store& store);

  void add(const RecordPtr& record, const std::string& request_id);
  void save(const Record& record, const wire::Raw& packed);

  // Those that have not ended, by path.
  [[nodiscard]] const std::map<std::string, RecordPtr>& holders() const { return holders_; }
  // Those too, and any that have ended while their processes are still being stopped.
  [[nodiscard]] std::vector<RecordPtr> unfinished_by_age();

  RecordPtr by_uuid(const std::string& uuid);
  RecordPtr by_request(const std::string& request_id);
  // The newest that had it, no later than `as_of`.
  RecordPtr latest_at(const std::string& path, Timestamp as_of);
  Strings uuids_starting(const std::string& prefix, int limit);
  std::string short_id(const std::string& uuid) { return short_id_in(db_, uuid); }
  // Those that ended after that time, and whose path starts so.
  std::vector<RecordPtr> ended(Timestamp after, const std::string& path_prefix);

  void set_response(const std::string& uuid, const std::optional<std::string>& text);
  std::optional<std::string> response(const std::string& uuid);
  void set_outcome(const std::string& request_id, const SendOutcome& outcome);
  std::optional<SendOutcome> outcome(const std::string& request_id);

  Store& store() { return store_; }

 private:
  RecordPtr adopt(const db::Row& row);
  RecordPtr first_of(db::Rows rows);

  Store& store_;
  db::Database& db_;
  std::unordered_map<std::string, RecordPtr> unfinished_;
  std::map<std::string, RecordPtr> holders_;
};

}  // namespace orcr::agents
