// Agents' own worktrees, and the removal of whatever is no longer used.
#include <fmt/format.h>

#include <algorithm>

#include "common/base/random.h"
#include "common/config/project_config.h"
#include "services/repo/target.h"
#include "services/repo/task_branch.h"
#include "services/repo/workspaces.h"

namespace orcr::repo {
namespace {

// The branches of agents' own worktrees are not under agent/, since they are the user's to keep.
constexpr std::string_view kOwnBranches = "orcr/";

Status make_own_worktree(const RepoBranchOut& request, const Worktree& worktree, const std::string& branch) {
  const Recipe recipe = ORCR_TRY(read_project_config(request.project.root)).config.recipe();
  const Objects objects = ORCR_TRY(Objects::open(request.project, request.env));
  const std::string ref = "refs/heads/" + branch;
  if (!objects.resolve(ref)) {
    ORCR_CHECK(Git(request.folder, request.env)({"branch", "--quiet", "--no-track", branch, "HEAD"}));
  }
  return reset(objects, worktree, {.project = request.project, .recipe = recipe, .env = request.env}, ref);
}

// Returns the ref that holds its work.
Result<std::optional<std::string>> save_and_remove(const Site& site, const Pooled& pooled) {
  std::optional<std::string> saved;
  if (pooled.ready && pooled.use == Use::task) {
    ORCR_CHECK(save({.site = site}, pooled.worktree, {}));
    saved = "refs/orcr/work/" + ref_safe(site.task);
    if (!ORCR_TRY(Objects::open(site.project)).resolve(*saved)) saved.reset();
  } else if (const auto git_dir = pooled.worktree.git_dir(); git_dir && pooled.ready) {
    ORCR_CHECK(commit_leftovers(pooled.worktree, site, "Save unfinished work", Hooks::skip));
    const Objects objects = ORCR_TRY(Objects::open(site.project, site.env));
    const std::string ref = "refs/heads/" + site.task;
    const auto rescued = ORCR_TRY(rescue(objects, site.task, objects.head_of(*git_dir).value_or(""),
                                         {objects.resolve(ref).value_or("")}));
    saved = rescued.value_or(ref);
  }
  remove(pooled.worktree);
  return saved;
}

// The agent/ branches that no working tree has checked out.
Result<Removals> remove_stray_branches(const RepoCleanup& request) {
  const Objects objects = ORCR_TRY(Objects::open(request.site.project, request.site.env));
  std::set<std::string> kept;
  for (const WorkingTree& tree : working_trees(objects, request.site.project)) kept.insert(tree.branch_ref);
  for (const std::string& task : request.active_tasks) kept.insert(branch_ref_of(task));
  Removals removals;
  for (const std::string& ref : objects.refs_matching("refs/heads/agent/*")) {
    const auto commit = objects.resolve(ref);
    if (kept.contains(ref) || !commit) continue;
    removals.removed.push_back({"branch", short_ref(ref), {}});
    if (request.dry_run) continue;
    const std::string name = ref.substr(std::string_view("refs/heads/agent/").size());
    removals.removed.back().saved =
        ORCR_TRY(rescue(objects, name, *commit, {objects.resolve("HEAD").value_or("")}));
    ORCR_CHECK(objects.drop_ref(ref));
  }
  return removals;
}

bool is_in_use(const Pooled& pooled, const RepoCleanup& request) {
  const auto inside = [&](const std::string& folder) {
    return (folder + "/").starts_with(pooled.worktree.path.string() + "/");
  };
  if (std::ranges::any_of(request.folders_in_use, inside)) return true;
  // While tasks run, idle worktrees are about to be wanted.
  if (!pooled.holder) return !request.active_tasks.empty();
  return pooled.use == Use::clean || std::ranges::count(request.active_tasks, *pooled.holder) > 0;
}

// Answers once every part has come.
struct Gathering {
  explicit Gathering(Then<Removals> then) : done(std::move(then)) {}

  void add(const Result<Removals>& part) {
    if (!part) all = part.error();
    if (all) all->removed.insert(all->removed.end(), part->removed.begin(), part->removed.end());
    if (--missing == 0) done(all);
  }

  Then<Removals> done;
  Result<Removals> all = Removals{};
  int missing = 1;
};

}  // namespace

void Workspaces::branch_out(const RepoBranchOut& request, const std::string& request_id,
                            const Then<OwnWorktree>& done) {
  const std::string name = replace_all(request.name, "/", "-");
  const std::string branch =
      fmt::format("{}{}-{}", kOwnBranches, ref_safe(name), digest(request_id).substr(0, 6));
  const Pooled pooled = ledger_.take(request.project, branch, Use::own);
  const OwnWorktree own{pooled.worktree.path, branch};
  if (pooled.ready) return done(own);
  loop_.offload([request, pooled, branch] { return make_own_worktree(request, pooled.worktree, branch); },
                [this, pooled, own, done](const Status& made) {
                  if (!made) return done(made.error());
                  ledger_.mark_ready(pooled.worktree);
                  done(own);
                });
}

void Workspaces::discard(const Site& site, const Pooled& pooled, const Then<Removals>& done) {
  if (!pooled.holder) ledger_.retire(pooled.worktree);
  const auto removed = [this, pooled, done](const Result<std::optional<std::string>>& saved) {
    if (!saved) return done(saved.error());
    ledger_.forget(pooled.worktree);
    done(Removals{{{"worktree", pooled.worktree.path, *saved}}});
  };
  checks_.clear(pooled.worktree.job(), [this, site, pooled, removed] {
    loop_.offload([site, pooled] { return save_and_remove(site, pooled); }, removed);
  });
}

void Workspaces::clean_up(const RepoCleanup& request, const Then<Removals>& done) {
  const auto gathering = std::make_shared<Gathering>(done);
  const Then<Removals> add = [gathering](const Result<Removals>& part) { gathering->add(part); };
  RepoCleanup branches = request;
  for (const Pooled& pooled : ledger_.pool_of(request.site.project)) {
    if (pooled.holder) branches.active_tasks.push_back(*pooled.holder);
    if (is_in_use(pooled, request)) continue;
    ++gathering->missing;
    Site site = request.site;
    site.task = pooled.holder.value_or("");
    if (request.dry_run) {
      add(Removals{{{"worktree", pooled.worktree.path, {}}}});
    } else if (!pooled.holder) {
      discard(site, pooled, add);
    } else {
      lanes_.run(lane_of(site), new_uuid(), add, [this, site, use = pooled.use](const Then<Removals>& then) {
        const auto still_held = ledger_.held_by(site.project, site.task, use);
        still_held ? discard(site, *still_held, then) : then(Removals{});
      });
    }
  }
  loop_.offload([branches] { return remove_stray_branches(branches); }, add);
}

}  // namespace orcr::repo
