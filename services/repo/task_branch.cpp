#include "services/repo/task_branch.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/service/log.h"
#include "services/repo/durability.h"
#include "services/repo/target.h"

namespace orcr::repo {
namespace {

std::string work_ref_of(const std::string& task) { return "refs/orcr/work/" + ref_safe(task); }
std::string base_ref_of(const std::string& task) { return "refs/orcr/base/" + ref_safe(task); }

std::string saving_message(const Site& site) { return fmt::format("Save unfinished work on {}", site.task); }

Result<std::string> head_in(const Objects& objects, const Worktree& worktree) {
  const auto git_dir = worktree.git_dir();
  if (const auto head = git_dir ? objects.head_of(*git_dir) : std::nullopt) return *head;
  return server_error("git", fmt::format("nothing is checked out in {}", worktree.path.string()));
}

// Frees the task's branch name from whatever an earlier run, or a person, left under it.
Result<std::optional<BranchReplaced>> replace_stale(const Objects& objects, const Site& site,
                                                    const Worktree& worktree, const Strings& holders) {
  const std::string ref = branch_ref_of(site.task);
  const auto stale = objects.resolve(ref);
  if (!stale) return std::optional<BranchReplaced>();
  bool is_own = stale == objects.resolve(work_ref_of(site.task));
  const auto saved = ORCR_TRY(rescue(objects, site.task, *stale, holders));
  std::string message = "replaced a stale branch " + short_ref(ref);
  if (saved) message += ", saved as " + *saved;
  for (const WorkingTree& tree : working_trees(objects, site.project, ref)) {
    if (tree.git_dir == worktree.git_dir()) continue;
    ORCR_CHECK(set_head(tree.git_dir, *stale));
    is_own = false;
    message += fmt::format("; {} keeps its files, detached", tree.top.string());
  }
  return is_own ? std::nullopt : std::optional(BranchReplaced{site.project.id, site.task, saved, message});
}

// A BLOCKED.md has had its answer once the task is taken up again.
void forget_blocked_file(const Objects& objects, const Site& site, const Worktree& worktree) {
  if (!objects.holds(objects.resolve(base_ref_of(site.task)).value_or(""), kBlockedFile)) {
    os::remove_tree(worktree.path / kBlockedFile);
  }
}

Result<Strings> unmerged_files(const Git& git) {
  const std::string names = ORCR_TRY(git({"diff", "--name-only", "-z", "--diff-filter=U"}));
  return nul_separated(names);
}

// Returns the files in conflict.
Result<Strings> merge_target(const Objects& objects, const Site& site, const Worktree& worktree,
                             std::string tip) {
  const std::string head = ORCR_TRY(head_in(objects, worktree));
  const std::string base = ORCR_TRY(base_of(objects, site, head));
  const std::string tree = ORCR_TRY(objects.commit(tip)).tree;
  if (!objects.reaches(tip, base)) {
    // The target was rewritten, or is another branch now. Merging it as it is would bring back what it
    // dropped.
    const bool same = tree == ORCR_TRY(objects.commit(base)).tree;
    tip = same ? base : ORCR_TRY(objects.write_commit(tree, base, "Follow " + site.branch + "\n", site.git));
  }
  ORCR_CHECK(objects.set_ref(base_ref_of(site.task), tip));
  if (tip == base) return Strings{};

  const Git git = Git::with_hooks(worktree.path, site);
  const auto merged = git({"merge", "--quiet", "--ff", "--no-verify", "--no-verify-signatures",
                           "--no-gpg-sign", "--no-autostash", "--message", "Merge " + site.branch, tip});
  if (merged) {
    ORCR_CHECK(update_submodules(worktree, site));
    return Strings{};
  }
  Strings conflicts = ORCR_TRY(unmerged_files(git));
  if (conflicts.empty()) return merged.error();
  return conflicts;
}

Result<Strings> refresh(const Objects& objects, const RepoPrepare& request, const Worktree& worktree,
                        const std::string& tip) {
  const Site& site = request.site;
  if (request.refresh == Refresh::tidy) {
    ORCR_CHECK(tidy(worktree, site));
  } else if (os::exists(worktree.git_dir().value_or("") / "MERGE_HEAD")) {
    return unmerged_files(Git(worktree.path, site.env));
  } else if (request.refresh == Refresh::keep) {
    return Strings{};
  } else {
    forget_blocked_file(objects, site, worktree);
    ORCR_CHECK(commit_leftovers(worktree, site, saving_message(site), Hooks::skip));
  }
  return merge_target(objects, site, worktree, tip);
}

}  // namespace

std::string ref_safe(std::string_view text) {
  std::string name(text);
  const auto unsafe = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) == 0 && !contains("-_.", {&letter, 1});
  };
  std::ranges::replace_if(name, unsafe, '_');
  if (name == text && is_branch_name(name)) return name;
  std::ranges::replace(name, '.', '_');
  return fmt::format("{}_{}", name, digest(text).substr(0, 6));
}

std::string branch_ref_of(const std::string& task) { return "refs/heads/agent/" + ref_safe(task); }

std::optional<std::string> find_landed(const Objects& objects, const Site& site, const Strings& recorded) {
  if (recorded.empty()) return std::nullopt;
  const std::string tip = tip_of(objects, site).value_or("");
  const auto found =
      std::ranges::find_if(recorded, [&](const std::string& commit) { return objects.reaches(tip, commit); });
  if (found == recorded.end()) return std::nullopt;
  log::if_failed(sync_target(objects, site), "syncing a landing");  // A crash may have come before that.
  return *found;
}

Result<std::string> base_of(const Objects& objects, const Site& site, const std::string& head) {
  // The worker may have abandoned a merge of the target, or have made one of its own.
  const std::string tip = ORCR_TRY(tip_of(objects, site));
  const auto recorded = objects.merge_base(head, objects.resolve(base_ref_of(site.task)).value_or(tip));
  if (!recorded) return server_error("git", fmt::format("the work shares no history with {}", site.branch));
  const auto shared = objects.merge_base(head, tip);
  return shared && objects.reaches(*shared, *recorded) ? *shared : *recorded;
}

Result<std::optional<std::string>> rescue(const Objects& objects, const std::string& name,
                                          const std::string& commit, const Strings& holders) {
  if (std::ranges::any_of(holders, [&](const std::string& tip) { return objects.reaches(tip, commit); })) {
    return std::optional<std::string>();
  }
  const std::string ref = fmt::format("refs/orcr/stale/{}/{}", ref_safe(name), commit.substr(0, 12));
  ORCR_CHECK(objects.set_ref(ref, commit));
  return std::optional(ref);
}

Result<Prepared> prepare(const RepoPrepare& request, const Worktree& worktree, bool in_use,
                         const Strings& recorded_landings) {
  const Site& site = request.site;
  const Objects objects = ORCR_TRY(Objects::open(site.project, site.env));
  Prepared prepared{{worktree.path, worktree.variables()}, {}};
  Workspace& workspace = prepared.workspace;
  workspace.notice = ORCR_TRY(ensure_target(objects, site));
  workspace.landed = find_landed(objects, site, recorded_landings);
  if (workspace.landed) return prepared;

  const std::string tip = ORCR_TRY(tip_of(objects, site));
  const std::string branch = branch_ref_of(site.task);
  if (!in_use || !mend(worktree, site)) {
    const auto work = objects.resolve(in_use ? branch : work_ref_of(site.task));
    const std::string start = work.value_or(tip);
    if (!in_use) prepared.replaced = ORCR_TRY(replace_stale(objects, site, worktree, {start, tip}));
    if (!work) ORCR_CHECK(objects.set_ref(base_ref_of(site.task), tip));
    ORCR_CHECK(objects.set_ref(branch, start));
    ORCR_CHECK(reset(objects, worktree, site, branch));
    if (!work) return prepared;
  }
  workspace.conflicts = ORCR_TRY(refresh(objects, request, worktree, tip));
  const std::string head = ORCR_TRY(head_in(objects, worktree));
  workspace.has_work = request.refresh == Refresh::keep || !objects.reaches(tip, head);
  return prepared;
}

Result<Released> save(const RepoRelease& request, const std::optional<Worktree>& worktree,
                      const Strings& recorded_landings) {
  const Site& site = request.site;
  const Objects objects = ORCR_TRY(Objects::open(site.project, site.env));
  const std::string work_ref = work_ref_of(site.task);
  const std::string branch = branch_ref_of(site.task);
  const auto on_branch = objects.resolve(branch);
  if (worktree) {
    std::optional<std::string> head = on_branch;
    if (mend(*worktree, site)) {
      if (!request.committed)
        ORCR_CHECK(commit_leftovers(*worktree, site, saving_message(site), Hooks::skip));
      head = ORCR_TRY(head_in(objects, *worktree));
      ORCR_CHECK(set_head(worktree->git_dir().value_or(""), *head));
    }
    if (head) {
      if (on_branch) ORCR_CHECK(rescue(objects, site.task, *on_branch, {*head}));
      const bool untouched = head == objects.resolve(base_ref_of(site.task));
      ORCR_CHECK(untouched ? objects.drop_ref(work_ref) : objects.set_ref(work_ref, *head));
      if (!request.keep_branch || head != on_branch) ORCR_CHECK(objects.drop_ref(branch));
    }
  }
  const auto work = objects.resolve(work_ref);
  if (!request.keep_branch && on_branch == work && working_trees(objects, site.project, branch).empty()) {
    ORCR_CHECK(objects.drop_ref(branch));
  }
  if (request.landed_head) {
    if (work) ORCR_CHECK(rescue(objects, site.task, *work, {*request.landed_head}));
    ORCR_CHECK(objects.drop_ref(work_ref));
  }
  if (request.landed_head || !work) ORCR_CHECK(objects.drop_ref(base_ref_of(site.task)));
  return Released{find_landed(objects, site, recorded_landings)};
}

Result<Patch> diff(const RepoDiff& request) {
  const Objects objects = ORCR_TRY(Objects::open(request.project));
  auto to = request.to ? request.to : objects.resolve(branch_ref_of(request.task));
  if (!to) to = objects.resolve(work_ref_of(request.task));
  auto from = request.from;
  if (const auto base = objects.resolve(base_ref_of(request.task)); !from && base && to) {
    from = objects.merge_base(*to, *base);
  }
  if (!from || !to) {
    return not_found(
               fmt::format("{0} has no work that is waiting to land; see: orcr task show {0}", request.task))
        .with("target", request.task);
  }
  return objects.patch(*from, *to, request.paths, static_cast<size_t>(request.limit));
}

}  // namespace orcr::repo
