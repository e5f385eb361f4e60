// A service's own database, with what each of them needs: migrations, an outbox and remembered replies.
//
// Writes gather in one transaction, which the runtime commits before any frame leaves the service and before
// the loop sleeps. So no one hears of a change that is not durable, and a burst of requests shares one sync.
#pragma once

#include "common/db/database.h"
#include "common/protocol/journal.h"
#include "common/service/loop.h"

namespace orcr {

// Each script takes the schema one format version on. Released ones never change.
using Migrations = std::span<const std::string_view>;

class Store {
 public:
  // A file that is damaged, emptied or gone is `store_open_failed`, and one from a newer orcr is
  // `store_version_mismatch`. Neither is ever replaced.
  static Result<std::unique_ptr<Store>> open(const Path& file, Migrations migrations);

  db::Database& db() { return db_; }

  // Runs `change` as a unit: if it throws, or returns a Result that holds an error, its writes, events and
  // after_commit actions are undone. Units nest. A handler of a request that writes already runs in one.
  template <class Change>
  auto write(Change change) {
    Unit unit(*this);
    if constexpr (std::is_void_v<decltype(change())>) {
      change();
      unit.keep();
    } else {
      auto result = change();
      if constexpr (requires { result.error(); }) {
        if (!result) return result;
      }
      unit.keep();
      return result;
    }
  }

  // Writes an event about `ref` with the change. It reaches the journal exactly once.
  template <Event E>
  void emit(std::string_view ref, const E& event) {
    emit(E::kKind, ref, wire::pack(event));
  }
  void emit(std::string_view kind, std::string_view ref, const wire::Raw& fields);

  // For a side effect, such as a spawn, that must follow its durable intent.
  void after_commit(Action action);

  // After a restore: the outbox's numbers no longer continue those that the journal has seen.
  void start_new_epoch();

  // The rest is for the runtime.
  void commit();
  std::optional<wire::Raw> reply_to(std::string_view request_id);
  void remember_reply(std::string_view request_id, const wire::Raw& reply);
  // The next events for the journal, if there are any; and that it has taken them.
  std::optional<JournalAppend> unsent_events();
  void mark_sent(const JournalAppend& events);
  // Another connection may have written some.
  void look_for_events() { may_have_unsent_ = true; }

 private:
  class Unit {
   public:
    explicit Unit(Store& store);
    Unit(const Unit&) = delete;
    Unit& operator=(const Unit&) = delete;
    ~Unit();
    void keep();

   private:
    Store* store_;
    size_t actions_before_;
  };

  explicit Store(const Path& file) : db_(file) {}
  Status migrate(const Path& file, Migrations migrations);
  void begin();
  void tidy();

  db::Database db_;
  std::string epoch_;
  std::vector<Action> after_commit_;
  bool open_transaction_ = false;
  bool may_have_unsent_ = true;
  int64_t sent_through_ = 0;

  int64_t commits_ = 0;
};

}  // namespace orcr
