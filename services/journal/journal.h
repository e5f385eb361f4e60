// The event log, and those who wait for it to grow.
#pragma once

#include <list>

#include "common/service/reply.h"
#include "common/service/store.h"

namespace orcr::journal {

Migrations migrations();

class Journal {
 public:
  static constexpr int64_t kMostKept = 1'000'000;

  Journal(Store& store, Duration keep_for);

  JournalHead append(const JournalAppend& request);
  void read(JournalRead request, const Reply<JournalPage>& reply);

 private:
  struct Follower {
    JournalRead request;
    Reply<JournalPage> reply;
  };

  JournalPage page_after(const JournalRead& request, int64_t cursor);
  void wake_followers(const std::vector<JournalEntry>& added);
  void prune();

  Store& store_;
  db::Database& db_;
  Duration keep_for_;
  int64_t head_;
  int64_t pruned_at_ = 0;
  std::list<Follower> followers_;
};

}  // namespace orcr::journal
