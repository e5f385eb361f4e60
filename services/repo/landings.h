// Carries out what each branch's merge queue decides.
//
// A queue holds only the requests that are waiting for it. They come again after a restart, and the ledger
// then shows what had already passed or landed.
#pragma once

#include "common/service/turns.h"
#include "services/repo/checks.h"
#include "services/repo/stacking.h"

namespace orcr::repo {

class Landings {
 public:
  Landings(Loop& loop, Ledger& ledger, Checks& checks, Turns& cores)
      : loop_(loop), ledger_(ledger), checks_(checks), cores_(cores) {}

  void land(const RepoLand& request, Then<Landing> done);
  void withdraw(const Site& site);

 private:
  struct Waiter {
    std::shared_ptr<const RepoLand> request;
    Then<Landing> done;
    int gate_runs = 0;
  };
  struct Line {
    MergeQueue queue;
    Recipe recipe;
    std::map<std::string, Waiter> waiters;      // By task.
    std::map<std::string, std::string> gating;  // From a commit to its check's id.
  };
  using LinePtr = std::shared_ptr<Line>;

  void feed(const LinePtr& line, const queue::Event& event);
  void perform(const LinePtr& line, const queue::Stack& stack);
  void perform(const LinePtr& line, const queue::Gate& gate);
  void perform(const LinePtr& line, const queue::Abort& abort);
  void perform(const LinePtr& line, const queue::Move& move);
  void perform(const LinePtr& line, const queue::Answer& answer);
  std::vector<Candidate> candidates(const Line& line, const Strings& tasks);

  Loop& loop_;
  Ledger& ledger_;
  Checks& checks_;
  Turns& cores_;
  std::map<std::pair<std::string, std::string>, LinePtr> lines_;  // By project and branch.
};

}  // namespace orcr::repo
