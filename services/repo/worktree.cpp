#include "services/repo/worktree.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "common/git/project.h"
#include "services/repo/locks.h"
#include "services/repo/patterns.h"
#include "services/repo/setup.h"

namespace orcr::repo {
namespace {

constexpr int kFirstPort = 20'000;
constexpr int kPortsEach = 10;

// That of about 2,500 files.
constexpr int64_t kLargeIndexBytes = 200'000;

// What git keeps in a worktree's git directory while a merge, a rebase or the like is under way.
constexpr auto kUnfinishedBusiness = std::to_array<std::string_view>(
    {"AUTO_MERGE", "BISECT_START", "CHERRY_PICK_HEAD", "MERGE_AUTOSTASH", "MERGE_HEAD", "MERGE_MODE",
     "MERGE_MSG", "MERGE_RR", "REVERT_HEAD", "SQUASH_MSG", "rebase-apply", "rebase-merge", "sequencer"});

// Names the commit that an idle worktree holds, with nothing else but its cache.
Path scrubbed_mark(const Worktree& worktree) { return worktree.state() / "scrubbed"; }
Path scrub_lock(const Worktree& worktree) { return worktree.state() / "scrub.lock"; }

// git reads every worktree's record as it adds one, and fails on a record that is half written.
std::mutex& registry_lock() {
  static std::mutex lock;
  return lock;
}

Status create(const Worktree& worktree, const Site& site, const std::string& head) {
  remove(worktree);
  ORCR_CHECK(os::make_directories(worktree.path.parent_path()));
  const std::lock_guard guard(registry_lock());
  ORCR_CHECK(Git(site.project.root, site.env)({"worktree", "add", "--quiet", "--force", "--force", "--detach",
                                               "--no-checkout", worktree.path, head}));
  return {};
}

bool has_checkout_hook(const Site& site) { return os::exists(Path(site.git.hooks_folder) / "post-checkout"); }

Status check_out(const Objects& objects, const Worktree& worktree, const Site& site,
                 const std::string& head) {
  const auto git_dir = mend(worktree, site);
  if (!git_dir) return server_error("git", fmt::format("{} is not a worktree", worktree.path.string()));
  for (const Path& entry : os::entries_of(*git_dir)) {
    if (std::ranges::count(kUnfinishedBusiness, entry.filename().native()) > 0) os::remove_tree(entry);
  }
  ORCR_CHECK(set_head(*git_dir, head));
  const Git git(worktree.path, site.env);
  // read-tree looks at each file once, and checkout twice; but only checkout runs the hook.
  ORCR_CHECK(has_checkout_hook(site)
                 ? Git::with_hooks(worktree.path,
                                   site)({"checkout", "--quiet", "--force", "--no-recurse-submodules"})
                 : git({"read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"}));
  if (!objects.accounts_for(objects.head_of(*git_dir).value_or(""), worktree.path, site.recipe.cache))
    ORCR_CHECK(git(clean_command("-ffdxq", {&site.recipe.cache})));
  return {};
}

// read-tree walks the whole index, so a few files are quicker put in place by name.
Status advance(const Objects& objects, const Worktree& worktree, const Site& site, const std::string& from,
               const std::string& to) {
  constexpr size_t kFewFiles = 50;
  const std::vector<ChangedFile> files = ORCR_TRY(objects.changed(from, objects.resolve(to).value_or(to)));
  const Git git(worktree.path, site.env);
  std::string paths;
  for (const ChangedFile& file : files) paths += file.path + '\0';
  if (files.size() > kFewFiles) {
    ORCR_CHECK(git({"read-tree", "-m", "-u", "--no-recurse-submodules", from, to}));
  } else if (!files.empty()) {
    ORCR_CHECK(git({"--literal-pathspecs", "restore", "--source=" + to, "--staged", "--worktree",
                    "--no-recurse-submodules", "--pathspec-from-file=-", "--pathspec-file-nul"},
                   paths));
  }
  return {};
}

bool advance_scrubbed(const Objects& objects, const Worktree& worktree, const Site& site,
                      const std::string& head) {
  if (!os::exists(scrub_lock(worktree))) return false;
  const auto scrub_is_over = os::wait_for_lock(scrub_lock(worktree));
  const std::string held = line_in(scrubbed_mark(worktree));
  os::remove_tree(scrubbed_mark(worktree));
  const auto git_dir = worktree.git_dir();
  if (held.empty() || !git_dir || has_checkout_hook(site)) return false;
  return advance(objects, worktree, site, held, head) && set_head(*git_dir, head);
}

}  // namespace

Environment Worktree::variables() const {
  return {{"TMPDIR", state() / "tmp"}, {"ORCR_PORT", std::to_string(kFirstPort + (kPortsEach * number))}};
}

std::optional<Path> Worktree::git_dir() const {
  if (!os::exists(path / ".git")) return std::nullopt;  // Else a repository above it would be found.
  const auto checkout = git::find_checkout(path);
  const bool linked = checkout && checkout->git_dir != checkout->common_dir &&
                      os::exists(checkout->git_dir / "HEAD") && checkout->top.filename() == path.filename();
  return linked ? std::optional(checkout->git_dir) : std::nullopt;
}

std::optional<Path> mend(const Worktree& worktree, const Site& site) {
  auto git_dir = worktree.git_dir();
  if (!git_dir && os::exists(worktree.path / ".git") &&
      Git(site.project.root, site.env)({"worktree", "repair", worktree.path})) {
    git_dir = worktree.git_dir();
  }
  if (!git_dir) return std::nullopt;
  for (const char* lock : {"index.lock", "HEAD.lock", "ORIG_HEAD.lock"}) break_if_stale(*git_dir / lock);
  // That of a branch of the user's is not orcr's to break.
  if (const std::string head = line_in(*git_dir / "HEAD"); head.starts_with("ref: refs/heads/agent/"))
    break_if_stale(git_dir->parent_path().parent_path() / (head.substr(5) + ".lock"));
  return git_dir;
}

Status empty_folder(const Path& folder) {
  for (const Path& entry : os::entries_of(folder)) os::remove_tree(entry);
  return os::make_directories(folder);
}

Status set_head(const Path& git_dir, const std::string& head) {
  return os::write_file(git_dir / "HEAD",
                        fmt::format("{}{}\n", head.starts_with("refs/") ? "ref: " : "", head));
}

Status reset(const Objects& objects, const Worktree& worktree, const Site& site, const std::string& head) {
  if (!advance_scrubbed(objects, worktree, site, head) && !check_out(objects, worktree, site, head)) {
    ORCR_CHECK(create(worktree, site, head));
    ORCR_CHECK(check_out(objects, worktree, site, head));
  }
  forget_uncached_setup(worktree);
  ORCR_CHECK(empty_folder(worktree.state() / "tmp"));
  if (os::exists(worktree.path / ".gitmodules")) {
    ORCR_CHECK(update_submodules(worktree, site));
    ORCR_CHECK(
        Git(worktree.path, site.env)({"submodule", "foreach", "--quiet", "--recursive", "git clean -ffdxq"}));
  }
  return copy_private_files(worktree, site);
}

os::Fd claim_for_scrub(const Worktree& worktree) {
  const auto git_dir = worktree.git_dir();
  if (!git_dir || os::size_of(*git_dir / "index") < kLargeIndexBytes) return {};
  auto lock = os::try_lock(scrub_lock(worktree));
  return lock ? std::move(*lock) : os::Fd();
}

Status scrub(const Objects& objects, const Worktree& worktree, const Site& site, const std::string& commit) {
  ORCR_CHECK(check_out(objects, worktree, site, commit));
  return os::write_file(scrubbed_mark(worktree), commit);
}

Status update_submodules(const Worktree& worktree, const Site& site) {
  if (!os::exists(worktree.path / ".gitmodules")) return {};
  const std::lock_guard guard(registry_lock());  // --init writes the config that all worktrees share.
  const auto updated =
      Git(worktree.path, site.env)({"submodule", "update", "--quiet", "--init", "--recursive", "--force"});
  if (updated) return {};
  return environment_error("submodules", "cannot check out the submodules: " + updated.error().message);
}

Status tidy(const Worktree& worktree, const Site& site) {
  const Git git(worktree.path, site.env);
  ORCR_CHECK(git({"reset", "--quiet", "--hard"}));
  ORCR_CHECK(git(clean_command("-fdq", {&site.recipe.cache, &site.recipe.copy})));
  return {};
}

void remove(const Worktree& worktree) {
  const auto scrub_is_over = os::wait_for_lock(scrub_lock(worktree));
  if (const auto git_dir = worktree.git_dir()) {
    const std::lock_guard guard(registry_lock());
    os::remove_tree(*git_dir / "gitdir");  // Without it, git passes over whatever a crash leaves of the rest.
    os::remove_tree(*git_dir);
  }
  os::remove_tree(worktree.path);
  os::remove_tree(worktree.state());
}

Status commit_leftovers(const Worktree& worktree, const Site& site, const std::string& message, Hooks hooks) {
  const auto git_dir = mend(worktree, site);
  if (!git_dir) return server_error("git", fmt::format("the worktree {} is gone", worktree.path.string()));
  const Git git(worktree.path, site.env);
  std::string to_add;
  std::string to_unstage;
  bool any_private = false;
  bool any_work = os::exists(*git_dir / "MERGE_HEAD");
  for (const Git::Dirty& file :
       ORCR_TRY(git.status({"--untracked-files=all", "--ignore-submodules=dirty"}))) {
    const bool is_new = file.staged == '?' || file.staged == 'A' || file.unstaged == 'A';
    if (is_new &&
        (is_beneath_any(site.recipe.copy, file.path) || is_beneath_any(site.recipe.cache, file.path))) {
      any_private = true;
      if (file.staged != '?') to_unstage += file.path + '\0';
    } else {
      any_work = true;
      if (file.unstaged != ' ') to_add += file.path + '\0';
    }
  }
  const auto on_paths = [&](const char* verb, const std::string& paths) {
    return git({"--literal-pathspecs", verb, "--pathspec-from-file=-", "--pathspec-file-nul"}, paths);
  };
  if (!to_unstage.empty()) ORCR_CHECK(on_paths("reset", to_unstage));
  if (!any_work) return {};
  if (!to_add.empty()) ORCR_CHECK(any_private ? on_paths("add", to_add) : git({"add", "--all"}));

  // This commit is squashed before it lands, so it needs no signature.
  Strings commit{"commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--file=-"};
  if (hooks == Hooks::skip) commit.emplace_back("--no-verify");
  const os::Output output = ORCR_TRY(Git::with_hooks(worktree.path, site).ask(commit, message));
  if (output.exit.ok()) return {};
  const std::string said = output.out + output.err;
  return server_error(output.exit.code == 1 ? "commit_refused" : "git",
                      fmt::format("git commit failed:\n{}", trim(tail_of(said, 8000))));
}

}  // namespace orcr::repo
