#include "services/repo/workspaces.h"

#include "common/base/random.h"
#include "common/service/log.h"
#include "services/repo/change.h"
#include "services/repo/target.h"
#include "services/repo/task_branch.h"

namespace orcr::repo {

// A task that waits for its turn holds no worktree yet, so the pool stays small, and each worktree near the
// tip.
void Workspaces::prepare(const RepoPrepare& request, const Then<Workspace>& done) {
  if (ledger_.held_by(request.site.project, request.site.task)) return check_out(request, [] {}, done);
  cores_.take([this, request, done](const Action& end_turn) { check_out(request, end_turn, done); });
}

void Workspaces::check_out(const RepoPrepare& request, const Action& end_turn, const Then<Workspace>& done) {
  const Site& site = request.site;
  const Pooled pooled = ledger_.take(site.project, site.task, Use::task);
  const auto prepared = [this, site, pooled, end_turn, done](Result<Prepared> result) {
    end_turn();
    if (!result) return done(result.error());
    if (result->workspace.landed) return done(result->workspace);
    ledger_.mark_ready(pooled.worktree);
    if (const auto& replaced = result->replaced) {
      ledger_.store().write([&] { ledger_.store().emit(site.task, *replaced); });
    }
    set_up(site, result->workspace, done);
  };
  checks_.clear(pooled.worktree.job(), [this, request, pooled, prepared] {
    loop_.offload(
        [request, pooled, landings = ledger_.landings(request.site)] {
          return repo::prepare(request, pooled.worktree, pooled.ready, landings);
        },
        prepared);
  });
}

void Workspaces::set_up(const Site& site, const Workspace& workspace, const Then<Workspace>& done) {
  if (site.recipe.setup.empty() || lanes_.has_waiting(lane_of(site))) return done(workspace);
  checks_.start(
      new_uuid(), {.site = site}, Checks::Rank::chore, [workspace, done](Result<CheckResult> result) {
        if (!result) return done(result.error());
        // If the task's own work broke it, its worker can mend it.
        if (result->passed || workspace.has_work) return done(workspace);
        done(environment_error(
            "setup_failed",
            "\"setup\" in orcr.json fails in a fresh worktree; mend it, and try it with `orcr doctor`:\n" +
                result->output));
      });
}

void Workspaces::collect(const RepoCollect& request, const Then<Change>& done) {
  const auto held = ledger_.held_by(request.site.project, request.site.task);
  if (!held) return done(state_conflict("no_worktree", request.site.task + " has no worktree"));
  loop_.offload([request, worktree = held->worktree] { return repo::collect(request, worktree); }, done);
}

void Workspaces::give_back(const Site& site, const Worktree& worktree) {
  ledger_.give_back(worktree);
  const auto lock = std::make_shared<os::Fd>(claim_for_scrub(worktree));
  if (!*lock) return;
  const auto work = [site, worktree, lock]() -> Status {
    const os::Fd held = std::move(*lock);
    const Objects objects = ORCR_TRY(Objects::open(site.project, site.env));
    return scrub(objects, worktree, site, ORCR_TRY(tip_of(objects, site)));
  };
  // Until the worktree is known to be idle, a restart would take what it holds for the task's work.
  ledger_.store().after_commit([this, work] {
    loop_.offload(work, [](const Status& status) { log::if_failed(status, "resetting an idle worktree"); });
  });
}

void Workspaces::release(const RepoRelease& request, const Then<Released>& done) {
  const Site& site = request.site;
  const auto held = ledger_.held_by(site.project, site.task);
  const auto saved = [this, request, held, done](Result<Released> released) {
    if (released && held) give_back(request.site, held->worktree);
    if (released && request.landed_head) {
      ledger_.forget_landings(request.site);
      os::remove_tree(ledger_.folder_of(request.site.project) / "after-land" / digest(request.site.task));
    }
    done(std::move(released));
  };
  const auto save_work = [this, request, held, saved] {
    const auto worktree = held && held->ready ? std::optional(held->worktree) : std::nullopt;
    const Strings landings = request.landed_head ? Strings{} : ledger_.landings(request.site);
    loop_.offload([request, worktree, landings] { return save(request, worktree, landings); }, saved);
  };
  held ? checks_.clear(held->worktree.job(), save_work) : save_work();
}

}  // namespace orcr::repo
