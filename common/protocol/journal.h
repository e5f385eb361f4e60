// The event journal: one gapless sequence of everything that happened.
#pragma once

#include "common/protocol/method.h"
#include "common/wire/node.h"

namespace orcr {

struct JournalEntry {
  int64_t seq = 0;
  Timestamp ts = 0;
  std::string kind;
  std::string ref;  // What it is about: an agent's uuid, a task's id.
  wire::Raw fields;
  ORCR_FIELDS(JournalEntry, seq, ts, kind, ref, fields);
};

// Its fields, with its `kind` and `ref_uuid` among them: the form in which users see an event.
inline wire::Object flattened(const JournalEntry& entry) {
  auto event = wire::unpack<wire::Object>(entry.fields.bytes).value_or(wire::Object());
  event["kind"] = wire::pack(entry.kind);
  event["ref_uuid"] = wire::pack(entry.ref);
  return event;
}

struct JournalHead {
  int64_t head = 0;
  ORCR_FIELDS(JournalHead, head);
};

struct JournalAppend {
  static constexpr Method kMethod{"journal.append", Effect::idempotent,
                                  "Take events from a service's outbox."};
  using Response = JournalHead;
  // Names one life of one database. An entry's `seq` is its place in that outbox, so repeats are dropped
  // without a stored reply.
  std::string epoch;
  std::vector<JournalEntry> entries;
  ORCR_FIELDS(JournalAppend, epoch, entries);
};

struct JournalPage {
  std::vector<JournalEntry> entries;
  int64_t cursor = 0;  // The `since` of the next read.
  int64_t head = 0;    // The newest seq.
  ORCR_FIELDS(JournalPage, entries, cursor, head);
};

struct JournalRead {
  static constexpr Method kMethod{"journal.read", Effect::reads, "Read the events after a cursor.",
                                  Patience::waits};
  using Response = JournalPage;
  // Unset: the head. 0: the oldest that is kept. Any other that has been pruned is `cursor_expired`.
  std::optional<int64_t> since;
  Strings kinds;                   // Globs such as "agent.*"; none means all.
  std::optional<std::string> ref;  // Only events about this.
  bool wait = false;               // Answer only once there is an entry.
  ORCR_FIELDS(JournalRead, since, kinds, ref, wait);
};

}  // namespace orcr
