// The repo service: worktrees, gate runs and landings.
#include <thread>

#include "common/service/service.h"
#include "services/repo/ground.h"
#include "services/repo/landings.h"
#include "services/repo/target.h"
#include "services/repo/task_branch.h"
#include "services/repo/vigil.h"
#include "services/repo/workspaces.h"

int main() {
  using namespace orcr;
  using namespace orcr::repo;
  return run_service({"repo", {"repo"}}, [](Service& service) -> Status {
    Loop& loop = service.loop();
    Ledger ledger(*ORCR_TRY(service.open_store(Ledger::migrations())), service.home().root() / "worktrees");
    Lanes lanes;
    Checks checks(loop, ledger);
    // For checkouts and stacking, of which more at once would finish no sooner. One that takes seconds may be
    // waiting for a hook or the network.
    Turns cores(loop, std::max(2U, std::thread::hardware_concurrency()), seconds(2));
    Workspaces workspaces(loop, ledger, checks, lanes, cores);
    Landings landings(loop, ledger, checks, cores);
    const auto in_turn = [&](const std::string& lane, const Project& project, const auto& reply, auto work) {
      lanes.run(lane, reply, [&ledger, project, work](const auto& done) {
        on_firm_ground(project, ledger.folder_of(project), done, work);
      });
    };

    service.on_later<RepoInspect>([&](const RepoInspect& request, const Reply<GitSetup>& reply) {
      loop.offload([request] { return inspect(request); }, reply);
    });
    service.on_later<RepoDiff>([&](const RepoDiff& request, const Reply<Patch>& reply) {
      loop.offload([request] { return diff(request); }, reply);
    });
    service.on_later<RepoPrepare>([&](const RepoPrepare& request, const Reply<Workspace>& reply) {
      in_turn(lane_of(request.site), request.site.project, reply,
              [&, request](const auto& done) { workspaces.prepare(request, done); });
    });
    service.on_later<RepoCollect>([&](const RepoCollect& request, const Reply<Change>& reply) {
      in_turn(lane_of(request.site), request.site.project, reply,
              [&, request](const auto& done) { workspaces.collect(request, done); });
    });
    service.on_later<RepoCheck>([&](const RepoCheck& request, const Reply<CheckResult>& reply) {
      // The user's checkout is shared by all tasks.
      const bool shared = request.place == CheckPlace::checkout;
      in_turn(shared ? request.site.project.id : lane_of(request.site), request.site.project, reply,
              [&, request, shared, id = reply.id()](const auto& done) {
                checks.start(id, request, shared ? Checks::Rank::chore : Checks::Rank::task, done);
              });
    });
    service.on_later<RepoLand>([&](const RepoLand& request, const Reply<Landing>& reply) {
      in_turn(lane_of(request.site), request.site.project, reply,
              [&, request](const auto& done) { landings.land(request, done); });
    });
    service.on_later<RepoAwait>(
        [&](const RepoAwait& request, const Reply<Done>& reply) { keep_vigil(loop, request, reply); });
    service.on_later<RepoRelease>([&](const RepoRelease& request, const Reply<Released>& reply) {
      checks.cancel_for(request.site);
      landings.withdraw(request.site);
      in_turn(lane_of(request.site), request.site.project, reply,
              [&, request](const auto& done) { workspaces.release(request, done); });
    });
    service.on_later<RepoBranchOut>([&](const RepoBranchOut& request, const Reply<OwnWorktree>& reply) {
      in_turn(reply.id(), request.project, reply,
              [&, request, id = reply.id()](const auto& done) { workspaces.branch_out(request, id, done); });
    });
    service.on_later<RepoCleanup>([&](const RepoCleanup& request, const Reply<Removals>& reply) {
      workspaces.clean_up(request, reply);
    });
    return service.serve();
  });
}
