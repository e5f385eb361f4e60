#include "services/repo/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "common/git/project.h"
#include "services/repo/locks.h"

namespace orcr::repo {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBranchPrefix = "refs/heads/";

std::string branch_ref_in(const Path& git_dir) {
  const std::string head = line_in(git_dir / "HEAD");
  return head.starts_with("ref: ") ? head.substr(5) : "";
}

Error bad_branch_name(const std::string& name) {
  return invalid_request(
      "invalid_name",
      fmt::format("\"{}\" cannot be a branch's name; choose another, such as feature/pay", name));
}

Status require_recent_git(const Git& git) {
  const std::string version = ORCR_TRY(git.line({"version"}));
  const std::vector<std::string_view> parts =
      split(std::string_view(version).substr(sizeof "git version"), '.');
  if (parts.size() > 1 &&
      std::pair(parse_integer(parts[0]).value_or(0), parse_integer(parts[1]).value_or(0)) >=
          std::pair<int64_t, int64_t>(2, 38)) {
    return {};
  }
  return environment_error("unsupported_version", version + " is too old; install git 2.38 or later");
}

Result<GitIdentity> identity_of(const Git& git, const char* variable) {
  const std::string line = git.line({"var", variable}).value_or("");
  const size_t open = line.find(" <");
  const size_t close = line.rfind('>');
  if (open == std::string::npos || close == std::string::npos || close <= open + 2) {
    return environment_error("git_identity",
                             "git does not know who commits; set user.name and user.email with `git config`");
  }
  return GitIdentity{line.substr(0, open), line.substr(open + 2, close - open - 2)};
}

Status require_lfs_if_used(const Objects& objects, const Git& git, const std::string& head) {
  if (!contains(objects.file(head, ".gitattributes").value_or(""), "filter=lfs")) return {};
  if (git({"lfs", "version"}) && git({"config", "filter.lfs.clean"})) return {};
  return environment_error("lfs_missing",
                           "the repository uses Git LFS; install git-lfs and run `git lfs install`");
}

// What a working tree is in the middle of doing to the branch.
std::optional<std::string_view> operation_on(const WorkingTree& tree, const std::string& ref) {
  for (const char* file : {"rebase-merge/head-name", "rebase-apply/head-name"}) {
    if (tree.branch_ref.empty() && line_in(tree.git_dir / file) == ref) return "a rebase";
  }
  if (line_in(tree.git_dir / "BISECT_START") == short_ref(ref)) return "a bisection";
  if (tree.branch_ref != ref) return std::nullopt;
  for (const auto& [file, operation] : {std::pair("MERGE_HEAD", "a merge"),
                                        {"CHERRY_PICK_HEAD", "a cherry-pick"},
                                        {"REVERT_HEAD", "a revert"},
                                        {"rebase-merge", "a rebase"},
                                        {"rebase-apply", "a rebase"}}) {
    if (os::exists(tree.git_dir / file)) return operation;
  }
  return std::nullopt;
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace

std::string short_ref(const std::string& branch_ref) { return branch_ref.substr(kBranchPrefix.size()); }

Result<GitSetup> inspect(const RepoInspect& request) {
  const Git git(request.project.root, request.env);
  ORCR_CHECK(require_recent_git(git));
  if (request.branch && !is_branch_name(*request.branch)) {
    return bad_branch_name(*request.branch);
  }
  const Objects objects = ORCR_TRY(Objects::open(request.project, request.env));
  if (objects.setting("extensions.objectFormat") == "sha256" ||
      objects.setting("extensions.refStorage") == "reftable") {
    return environment_error("unsupported_repository",
                             "SHA-256 and reftable repositories are not supported; work in a clone made with "
                             "git's default formats");
  }
  const auto here = git::find_checkout(request.folder);
  const auto head = here ? objects.head_of(here->git_dir) : std::nullopt;
  if (!head)
    return state_conflict("no_commits", "the repository has no commit to start from; make one first");

  GitSetup setup;
  if (const std::string ref = branch_ref_in(here->git_dir); ref.starts_with(kBranchPrefix)) {
    setup.checked_out = short_ref(ref);
  }
  setup.author = ORCR_TRY(identity_of(git, "GIT_AUTHOR_IDENT"));
  setup.committer = ORCR_TRY(identity_of(git, "GIT_COMMITTER_IDENT"));
  setup.hooks_folder = ORCR_TRY(git.line({"rev-parse", "--path-format=absolute", "--git-path", "hooks"}));
  setup.hooks_digest = digest_of_hooks(objects, setup.hooks_folder);
  setup.signs = git.line({"config", "--type=bool", "commit.gpgSign"}).value_or("") == "true";
  if (setup.signs) {
    if (const auto signed_commit = git({"commit-tree", "-S", "-m", "A trial", *head + "^{tree}"});
        !signed_commit) {
      return environment_error(
          "signing_failed",
          "commit.gpgSign is set, but signing fails without a terminal; unlock the key in "
          "its agent, or unset that: " +
              signed_commit.error().message);
    }
  }
  ORCR_CHECK(require_lfs_if_used(objects, git, *head));
  return setup;
}

std::string digest_of_hooks(const Objects& objects, const Path& folder) {
  std::set<std::string> hooks;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".sample" || !entry.is_regular_file(ignored)) continue;
    hooks.insert(fmt::format("{} {} {}", entry.path().filename().string(),
                             static_cast<int>(entry.status(ignored).permissions()),
                             digest(os::read_file(entry).value_or(""))));
  }
  return digest(objects.setting("core.hooksPath") + join({hooks.begin(), hooks.end()}, "\n"));
}

Result<std::string> tip_of(const Objects& objects, const Site& site) {
  if (const auto tip = objects.resolve(std::string(kBranchPrefix) + site.branch)) return *tip;
  return not_found(
      fmt::format("the branch {} is gone; make it again, or give the task another", site.branch));
}

Result<std::optional<std::string>> ensure_target(const Objects& objects, const Site& site) {
  static std::mutex lock;
  const std::lock_guard guard(lock);
  if (tip_of(objects, site)) return std::optional<std::string>();
  if (!is_branch_name(site.branch)) {
    return bad_branch_name(site.branch);
  }
  const std::string from = site.git.checked_out ? std::string(kBranchPrefix) + *site.git.checked_out : "HEAD";
  ORCR_CHECK(Git(site.project.root, site.env)({"branch", "--quiet", "--no-track", site.branch, from}));
  return std::optional(fmt::format("created {} from {}", site.branch, site.git.checked_out.value_or("HEAD")));
}

std::vector<WorkingTree> working_trees(const Objects& objects, const Project& project,
                                       const std::optional<std::string>& ref) {
  std::vector<WorkingTree> trees;
  if (const auto main = git::find_checkout(project.root); main && main->git_dir == main->common_dir) {
    const std::string branch = branch_ref_in(main->git_dir);
    if (ref.value_or(branch) == branch) trees.push_back({main->top, main->git_dir, branch});
  }
  std::error_code ignored;
  for (const Path& git_dir : fs::directory_iterator(objects.common_dir() / "worktrees", ignored)) {
    const std::string branch = branch_ref_in(git_dir);
    if (ref.value_or(branch) != branch) continue;
    const Path link = (git_dir / line_in(git_dir / "gitdir")).lexically_normal();
    if (link.filename() == ".git" && os::exists(link)) {
      trees.push_back({link.parent_path(), git_dir, branch});
    }
  }
  return trees;
}

Obstacles::Obstacles(const Objects& objects, const Site& site) : env_(site.env) {
  const std::string ref = std::string(kBranchPrefix) + site.branch;
  for (const WorkingTree& tree : working_trees(objects, site.project)) {
    if (tree.branch_ref == ref && !checkout_) checkout_ = tree;
    if (const auto operation = operation_on(tree, ref)) {
      busy_ = fmt::format("{} of {} is under way in {}", *operation, site.branch, tree.top.string());
      busy_folder_ = tree.git_dir;
    }
  }
  std::vector<Path> locks{objects.common_dir() / (ref + ".lock")};
  for (const char* name : {"index.lock", "HEAD.lock", "ORIG_HEAD.lock"}) {
    if (checkout_) locks.push_back(checkout_->git_dir / name);
  }
  if (const auto held = std::ranges::find_if(locks, stays_locked); held != locks.end()) {
    busy_ = fmt::format("git holds {}; if no git is running, remove that file", held->string());
    busy_folder_ = held->parent_path();
  }
}

Result<std::optional<std::string>> Obstacles::facing(const std::vector<ChangedFile>& change) {
  if (busy_ || !checkout_) return busy_;
  if (!dirty_) {
    dirty_ = ORCR_TRY(Git(checkout_->top, env_).status({"--untracked-files=all", "--ignored=matching"}));
  }
  for (const Git::Dirty& mine : *dirty_) {
    for (const ChangedFile& file : change) {
      const bool inside_mine = is_within(file.path, mine.path) &&
                               (file.path == mine.path || os::exists(checkout_->top / file.path) ||
                                !fs::is_directory(checkout_->top / mine.path));
      if (inside_mine || is_within(mine.path, file.path)) {
        return std::optional(
            fmt::format("it would overwrite your {} in {}", file.path, checkout_->top.string()));
      }
    }
  }
  return std::optional<std::string>();
}

std::vector<Path> Obstacles::folders_to_watch(const std::vector<ChangedFile>& change) const {
  if (busy_ || !checkout_) return {busy_folder_};
  std::set<Path> folders{checkout_->git_dir, checkout_->top};
  for (const ChangedFile& file : change) {
    for (Path folder = Path(file.path).parent_path(); !folder.empty(); folder = folder.parent_path()) {
      folders.insert(checkout_->top / folder);
    }
  }
  return {folders.begin(), folders.end()};
}

}  // namespace orcr::repo
