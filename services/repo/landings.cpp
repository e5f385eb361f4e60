#include "services/repo/landings.h"

#include <fmt/format.h>

#include "common/base/random.h"

namespace orcr::repo {

void Landings::land(const RepoLand& request, Then<Landing> done) {
  if (request.gate.empty()) return done(invalid_request("gate_required", "nothing lands without a gate"));
  std::erase_if(lines_, [](const auto& line) { return line.second->queue.idle(); });
  LinePtr& line = lines_[{request.site.project.id, request.site.branch}];
  if (!line) line = std::make_shared<Line>();
  line->recipe = request.site.recipe;
  line->waiters[request.site.task] = {std::make_shared<const RepoLand>(request), std::move(done)};
  feed(line, queue::Joined{request.site.task});
}

void Landings::withdraw(const Site& site) {
  const auto line = lines_.find({site.project.id, site.branch});
  if (line != lines_.end() && line->second->waiters.contains(site.task))
    feed(line->second, queue::Left{site.task});
}

void Landings::feed(const LinePtr& line, const queue::Event& event) {
  for (const queue::Effect& effect : line->queue.step(event, checks_.has_spare_slot(line->recipe))) {
    std::visit([&](const auto& each) { perform(line, each); }, effect);
  }
}

std::vector<Candidate> Landings::candidates(const Line& line, const Strings& tasks) {
  std::vector<Candidate> changes;
  for (const std::string& task : tasks) {
    const auto& request = line.waiters.at(task).request;
    changes.push_back({request, ledger_.landings(request->site)});
  }
  return changes;
}

// While the cores are busy this waits, and the next batch grows: fewer gates then land as much.
void Landings::perform(const LinePtr& line, const queue::Stack& stack) {
  cores_.take([this, line, stack, changes = candidates(*line, stack.tasks)](const Action& end_turn) {
    loop_.offload([stack, changes] { return stack_changes(stack, changes); },
                  [this, line, end_turn](const queue::Stacked& stacked) {
                    end_turn();
                    feed(line, stacked);
                  });
  });
}

void Landings::perform(const LinePtr& line, const queue::Gate& gate) {
  const auto request = line->waiters.at(gate.task).request;
  const std::string id = line->gating[gate.commit] = new_uuid();
  checks_.start(
      id, {request->site, CheckPlace::clean, gate.commit, request->gate, true}, Checks::Rank::landing,
      [this, line, gate, id, request](Result<CheckResult> result) {
        if (std::erase_if(line->gating, [&](const auto& run) { return run.second == id; }) == 0) return;
        const CheckResult verdict = result ? *result : CheckResult{.output = result.error().message};
        if (verdict.ran) {
          ++line->waiters.at(gate.task).gate_runs;
          const Site& site = request->site;
          const BatchGated event{site.project.id,
                                 site.task,
                                 site.branch,
                                 verdict.passed,
                                 gate.speculative,
                                 fmt::format("the gate {} on {} with this and the changes ahead of it",
                                             verdict.passed ? "passed" : "failed", site.branch)};
          ledger_.store().write([&] { ledger_.store().emit(site.task, event); });
        }
        feed(line, queue::Gated{gate.commit, verdict.passed, verdict.output});
      });
}

void Landings::perform(const LinePtr& line, const queue::Abort& abort) {
  if (const auto run = line->gating.extract(abort.commit)) checks_.cancel(run.mapped());
}

void Landings::perform(const LinePtr& line, const queue::Move& move) {
  const std::vector<Candidate> changes = candidates(*line, move.tasks);
  ledger_.store().write([&] {
    for (size_t index = 0; index < changes.size(); ++index) {
      ledger_.record_landing(changes[index].request->site, move.commits[index]);
    }
    ledger_.store().after_commit([this, line, move, changes] {
      loop_.offload([move, changes] { return move_branch(move, changes); },
                    [this, line](const queue::Moved& moved) { feed(line, moved); });
    });
  });
}

void Landings::perform(const LinePtr& line, const queue::Answer& answer) {
  const Waiter waiter = std::move(line->waiters.extract(answer.task).mapped());
  Landing landing = answer.landing;
  landing.gate_runs = waiter.gate_runs;
  // Later, since the answer may start the task's next request while this step's effects are still being done.
  loop_.soon([done = waiter.done, landing] { done(landing); });
}

}  // namespace orcr::repo
