#include "services/repo/checks.h"

#include <algorithm>

#include "common/base/random.h"
#include "common/service/job_runner.h"
#include "services/repo/ground.h"
#include "services/repo/outcome.h"
#include "services/repo/setup.h"
#include "services/repo/target.h"
#include "services/repo/task_branch.h"

namespace orcr::repo {
namespace {

// Each argument is a command, shown and then run in a subshell. The first to fail ends the run. The subshell
// stands alone, since before `||` bash would ignore a `set -e` within it.
constexpr const char* kRunCommands =
    R"(for orcr_command; do printf '$ %s\n' "$orcr_command"; (set --; eval "$orcr_command"); )"
    R"(case $? in 0) ;; *) exit ;; esac; done)";

constexpr int kMaxReruns = 2;

Path label_file(const os::Job& job) { return job.folder() / "label"; }

CheckResult called_off() { return {.ran = false, .inconclusive = true, .output = "[called off]"}; }

}  // namespace

// What is being checked.
struct Subject {
  std::string commit;
  std::string tree;
  std::string key;  // Equal keys must give equal verdicts.
};

namespace {

Result<Subject> subject_of(const RepoCheck& request) {
  const Site& site = request.site;
  const Objects objects = ORCR_TRY(Objects::open(site.project, site.env));
  Subject subject;
  subject.commit = request.commit ? *request.commit : ORCR_TRY(tip_of(objects, site));
  subject.tree = ORCR_TRY(objects.commit(subject.commit)).tree;
  subject.key =
      digest(wire::pack(std::vector<Strings>{{site.project.id, subject.tree,
                                              std::string(name_of(request.place)), digest_of_copies(site)},
                                             request.commands,
                                             site.recipe.setup,
                                             site.recipe.copy})
                 .bytes);
  return subject;
}

}  // namespace

struct Checks::Run {
  enum class Phase : uint8_t { arriving, queued, running };

  std::string id;
  RepoCheck request;
  Rank rank;
  Then<CheckResult> done;
  Subject subject = {};
  std::optional<Worktree> worktree = {};
  std::optional<os::Job> job = {};
  Watch output = {};
  Phase phase = Phase::arriving;
  bool executing = false;
  bool cancelled = false;
  int reruns = 0;

  [[nodiscard]] bool wants_slot() const { return rank != Rank::chore; }
};

Checks::Checks(Loop& loop, Ledger& ledger) : loop_(loop), ledger_(ledger) {
  for (const Worktree& worktree : ledger_.give_back_clean()) std::ignore = worktree.job().stop();
}

void Checks::start(const std::string& id, RepoCheck request, Rank rank, Then<CheckResult> done) {
  const Handle run =
      runs_.emplace_back(std::make_shared<Run>(Run{id, std::move(request), rank, std::move(done)}));
  if (!run->wants_slot()) return begin(run);
  loop_.offload([run] { return subject_of(run->request); },
                [this, run](Result<Subject> subject) {
                  if (!subject) return finish(run, subject.error());
                  run->subject = std::move(*subject);
                  queue_for_slot(run);
                });
}

void Checks::queue_for_slot(const Handle& run) {
  if (run->cancelled) return finish(run, called_off());
  if (run->request.is_gate && ledger_.verdict(run->subject.key).passed) {
    return finish(run, CheckResult{.passed = true, .ran = false});
  }
  run->phase = Run::Phase::queued;
  grant_slots();
}

void Checks::grant_slots() {
  auto running = std::ranges::count_if(
      runs_, [](const Handle& run) { return run->wants_slot() && run->phase == Run::Phase::running; });
  std::vector<Handle> granted;
  for (const Rank rank : {Rank::landing, Rank::task}) {
    for (const Handle& run : runs_) {
      if (run->rank != rank || run->phase != Run::Phase::queued) continue;
      if (running >= run->request.site.recipe.slots) continue;
      ++running;
      run->phase = Run::Phase::running;
      granted.push_back(run);
    }
  }
  for (const Handle& run : granted) begin(run);
}

bool Checks::has_spare_slot(const Recipe& recipe) const {
  return std::ranges::count_if(runs_, [](const Handle& run) { return run->wants_slot(); }) < recipe.slots;
}

void Checks::begin(const Handle& run) {
  const Site& site = run->request.site;
  if (run->request.place == CheckPlace::clean) {
    run->worktree = ledger_.take(site.project, new_uuid(), Use::clean).worktree;
  } else if (run->request.place == CheckPlace::workspace) {
    const auto held = ledger_.held_by(site.project, site.task);
    if (!held) return finish(run, state_conflict("no_worktree", site.task + " has no worktree"));
    run->worktree = held->worktree;
  }
  const os::Job job = run->worktree
                          ? run->worktree->job()
                          : os::Job(ledger_.folder_of(site.project) / "after-land" / digest(site.task));
  run->job = job;
  if (run->request.place != CheckPlace::clean && line_in(label_file(job)) == run->id) {
    return follow(run, [this, run](Result<CheckResult> result) { finish(run, std::move(result)); });
  }
  clear(job, [this, run] { run->worktree ? furnish(run) : conclude(run); });
}

void Checks::clear(const os::Job& job, Action then) {
  const auto state = job.state();
  if (state ? !os::is_alive(state->shim) : !job.is_prepared()) return then();
  const auto shim = job.stop();
  if (!shim) return then();
  loop_.on_exit(*shim, std::move(then)).detach();
}

void Checks::furnish(const Handle& run) {
  if (run->request.place == CheckPlace::workspace && run->request.site.recipe.setup.empty())
    return conclude(run);
  loop_.offload(
      [run, worktree = run->worktree.value_or(Worktree{})]() -> Result<bool> {
        const Site& site = run->request.site;
        if (run->request.place == CheckPlace::clean)
          ORCR_CHECK(
              reset(ORCR_TRY(Objects::open(site.project, site.env)), worktree, site, run->subject.commit));
        return needs_setup(worktree, site);
      },
      [this, run](Result<bool> needed) {
        if (!needed) return finish(run, needed.error());
        *needed ? set_up(run) : conclude(run);
      });
}

void Checks::set_up(const Handle& run) {
  execute(run, run->request.site.recipe.setup, "setup", [this, run](Result<CheckResult> result) {
    if (result && !result->passed) result->inconclusive = true;
    if (!result || !result->passed) return finish(run, std::move(result));
    loop_.offload(
        [run] { return record_setup(run->worktree.value_or(Worktree{}), run->request.site); },
        [this, run](const Status& recorded) { recorded ? conclude(run) : finish(run, recorded.error()); });
  });
}

void Checks::conclude(const Handle& run) {
  if (run->request.commands.empty()) return finish(run, CheckResult{.passed = true, .ran = false});
  execute(run, run->request.commands, run->id,
          [this, run](Result<CheckResult> result) { finish(run, std::move(result)); });
}

void Checks::execute(const Handle& run, const Strings& commands, const std::string& label,
                     Then<CheckResult> then) {
  if (run->cancelled || !run->job) return then(called_off());
  const Site& site = run->request.site;
  const os::Job& job = *run->job;
  os::JobLaunch launch{.argv = {"bash", "-o", "pipefail", "-c", kRunCommands, "bash"},
                       .cwd = run->worktree ? run->worktree->path.string() : site.project.root,
                       .env = run->worktree ? run->worktree->variables() : Environment{},
                       .output = output_file(job),
                       .timeout = site.recipe.timeout};
  launch.argv.insert(launch.argv.end(), commands.begin(), commands.end());
  launch.env.insert({{"PWD", launch.cwd}, {"ORCR_ROLE", "gate"}, {"ORCR_BRANCH", site.branch}});
  launch.env.insert(site.env.begin(), site.env.end());
  const auto prepare_job = [&]() -> Status {
    os::remove_tree(label_file(job));  // First, so that a half-emptied folder is never taken for the old job.
    ORCR_CHECK(empty_folder(job.folder()));
    ORCR_CHECK(job.prepare(launch));
    return os::append_file(label_file(job), label);
  };
  if (const Status prepared = prepare_job(); !prepared) return then(prepared.error());
  follow(run, std::move(then));
}

void Checks::follow(const Handle& run, Then<CheckResult> then) {
  run->executing = true;
  const os::Job job = run->job.value_or(os::Job({}));
  const auto stop_a_flood = [job, &output = run->output](std::string_view) {
    if (!is_flooding(job)) return;
    std::ignore = job.stop();
    output = {};
  };
  run->output = loop_.on_change(job.folder(), stop_a_flood).value_or(Watch());
  run_job(loop_, job, [this, run, job, then = std::move(then)](const os::JobState& state) {
    run->executing = false;
    run->output = {};
    // As after a reboot. `after_land` may have had its effect, so that is never run twice.
    const bool cut_off = (!state.exit || state.stopped) && !is_flooding(job) && !run->cancelled;
    if (cut_off && run->worktree && ++run->reruns <= kMaxReruns) return furnish(run);
    then(judge(job, state, run->request.site.recipe.timeout));
  }).detach();
}

void Checks::remember(const Run& run, const CheckResult& result) {
  const Site& site = run.request.site;
  const bool flaky = result.passed && ledger_.verdict(run.subject.key).failed;
  // A pass in a worker's worktree may rest on a file that will not land.
  const Verdict verdict{result.passed && run.request.place == CheckPlace::clean, !result.passed};
  if (flaky || verdict.passed || verdict.failed) ledger_.record(run.subject.key, verdict);
  if (!flaky) return;
  ledger_.store().write([&] {
    ledger_.store().emit(site.task, GateFlaky{site.project.id, site.task, run.subject.tree,
                                              "the gate is flaky: it failed, then passed, on the same tree"});
  });
}

void Checks::finish(const Handle& run, Result<CheckResult> result) {
  const Project& project = run->request.site.project;
  const Status firm =
      result && !result->passed ? require_ground(project, ledger_.folder_of(project)) : Status();
  if (!firm) {  // The failure says nothing of the tree, so it is neither remembered nor picked up again.
    if (run->job) os::remove_tree(label_file(*run->job));
    result = firm.error();
  }
  if (result && result->ran && run->request.is_gate && !run->cancelled) remember(*run, *result);
  if (run->worktree && run->request.place == CheckPlace::clean) ledger_.give_back(*run->worktree);
  runs_.remove(run);
  run->done(std::move(result));
  grant_slots();
}

void Checks::stop(const Handle& run) {
  run->cancelled = true;
  if (run->executing && run->job) std::ignore = run->job->stop();
  if (run->phase == Run::Phase::queued) {
    run->phase = Run::Phase::arriving;
    loop_.soon([this, run] { finish(run, called_off()); });
  }
}

void Checks::cancel(const std::string& id) {
  for (const Handle& run : runs_) {
    if (run->id == id) stop(run);
  }
}

void Checks::cancel_for(const Site& site) {
  for (const Handle& run : runs_) {
    if (run->rank != Rank::landing && lane_of(run->request.site) == lane_of(site)) stop(run);
  }
}

}  // namespace orcr::repo
