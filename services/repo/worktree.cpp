#include "services/repo/worktree.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "common/git/project.h"
#include "services/repo/objects.h"
#include "services/repo/patterns.h"

namespace orcr::repo {
namespace {

namespace fs = std::filesystem;

constexpr int kFirstPort = 20'000;
constexpr int kPortsEach = 10;

// That of about 2,500 files.
constexpr int64_t kLargeIndexBytes = 200'000;

// Names the commit that an idle worktree holds, with nothing else but its cache.
Path scrubbed_mark(const Worktree& worktree) { return worktree.state() / "scrubbed"; }
Path scrub_lock(const Worktree& worktree) { return worktree.state() / "scrub.lock"; }
// Exists while what `setup` made is all there.
Path setup_stamp(const Worktree& worktree) { return worktree.state() / "setup"; }
// Exists if `setup` makes more than the cache paths keep.
Path setup_spills(const Worktree& worktree) { return worktree.state() / "setup-spills"; }

// git reads every worktree's record as it adds one, and fails on a record that is half written.
std::mutex& registry_lock() {
  static std::mutex lock;
  return lock;
}

Strings clean_command(std::string flags, std::initializer_list<const Strings*> kept) {
  Strings command{"clean", std::move(flags)};
  for (const Strings* paths : kept) {
    for (const std::string& path : *paths) command.push_back("--exclude=/" + path);
  }
  return command;
}

Status create(const Worktree& worktree, const Site& site, const std::string& head) {
  remove(worktree);
  ORCR_CHECK(os::make_directories(worktree.path.parent_path()));
  const std::lock_guard guard(registry_lock());
  ORCR_CHECK(Git(site.project.root, site.env)({"worktree", "add", "--quiet", "--force", "--force", "--detach",
                                               "--no-checkout", worktree.path, head}));
  return {};
}

Status check_out(const Worktree& worktree, const Site& site, const std::string& head) {
  const auto git_dir = worktree.git_dir();
  if (!git_dir) return server_error("git", fmt::format("{} is not a worktree", worktree.path.string()));
  for (const char* unfinished : {"rebase-merge", "rebase-apply", "sequencer", "BISECT_START"}) {
    os::remove_tree(*git_dir / unfinished);
  }
  ORCR_CHECK(set_head(*git_dir, head));
  const Git git(worktree.path, site.env);
  ORCR_CHECK(git({"checkout", "--quiet", "--force", "--no-recurse-submodules"}));
  ORCR_CHECK(git(clean_command("-ffdxq", {&site.recipe.cache})));
  return {};
}

// read-tree walks the whole index, so a few files are quicker put in place by name.
Status advance(const Worktree& worktree, const Site& site, const std::string& from, const std::string& to) {
  constexpr size_t kFewFiles = 50;
  const Objects objects = ORCR_TRY(Objects::open(site.project.root, site.env));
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

bool advance_scrubbed(const Worktree& worktree, const Site& site, const std::string& head) {
  if (!os::exists(scrub_lock(worktree))) return false;
  const auto scrub_is_over = os::wait_for_lock(scrub_lock(worktree));
  const std::string held = line_in(scrubbed_mark(worktree));
  os::remove_tree(scrubbed_mark(worktree));
  const auto git_dir = worktree.git_dir();
  if (held.empty() || !git_dir || os::exists(Path(site.git.hooks_folder) / "post-checkout")) return false;
  return advance(worktree, site, held, head) && set_head(*git_dir, head);
}

// The files of the user's checkout that the copy paths name, from its root.
std::set<Path> private_files(const Site& site) {
  std::set<Path> files;
  std::error_code ignored;
  for (const std::string& pattern : site.recipe.copy) {
    const Path folder = site.project.root / Path(pattern).parent_path();
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      const Path name = entry.path().lexically_relative(site.project.root);
      if (name == ".git" || !is_beneath(pattern, name.native())) continue;
      if (entry.is_regular_file(ignored)) files.insert(name);
      for (const fs::directory_entry& inner : fs::recursive_directory_iterator(entry, ignored)) {
        if (inner.is_regular_file(ignored)) files.insert(inner.path().lexically_relative(site.project.root));
      }
    }
  }
  return files;
}

std::string digest_of_files(const Path& root, const std::set<Path>& files) {
  std::string all;
  for (const Path& file : files) all += file.native() + digest(os::read_file(root / file).value_or(""));
  return digest(all);
}

bool is_lock_file(const std::string& name) {
  return name.ends_with(".lock") || name.ends_with(".lockb") || contains(name, "-lock.") ||
         name == "go.sum" || name == "npm-shrinkwrap.json" ||
         (name.starts_with("requirements") && name.ends_with(".txt"));
}

Result<std::string> setup_digest(const Worktree& worktree, const Site& site) {
  const std::string tracked = ORCR_TRY(Git(worktree.path, site.env)(
      {"ls-files", "-z", "*lock*", "*go.sum", "*npm-shrinkwrap.json", "*requirements*.txt"}));
  std::set<Path> locks;
  for (const std::string& path : nul_separated(tracked)) {
    if (is_lock_file(Path(path).filename())) locks.insert(path);
  }
  return digest(join(site.recipe.setup, "\n") + digest_of_files(worktree.path, locks));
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

Status empty_folder(const Path& folder) {
  std::error_code missing;
  for (const Path& entry : fs::directory_iterator(folder, missing)) os::remove_tree(entry);
  return os::make_directories(folder);
}

Status set_head(const Path& git_dir, const std::string& head) {
  return os::write_file(git_dir / "HEAD",
                        fmt::format("{}{}\n", head.starts_with("refs/") ? "ref: " : "", head));
}

Status reset(const Worktree& worktree, const Site& site, const std::string& head) {
  if (!advance_scrubbed(worktree, site, head) && !check_out(worktree, site, head)) {
    ORCR_CHECK(create(worktree, site, head));
    ORCR_CHECK(check_out(worktree, site, head));
  }
  if (os::exists(setup_spills(worktree))) os::remove_tree(setup_stamp(worktree));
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

Status scrub(const Worktree& worktree, const Site& site, const std::string& commit) {
  ORCR_CHECK(check_out(worktree, site, commit));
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

Status copy_private_files(const Worktree& worktree, const Site& site) {
  for (const Path& file : private_files(site)) {
    // A file that is already there is tracked, and a gate must see it as it was committed.
    std::error_code error;
    fs::create_directories((worktree.path / file).parent_path(), error);
    fs::copy_file(site.project.root / file, worktree.path / file, fs::copy_options::skip_existing, error);
    if (error) return server_error("io", fmt::format("cannot copy {}: {}", file.string(), error.message()));
  }
  return {};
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
    os::remove_tree(*git_dir);
  }
  os::remove_tree(worktree.path);
  os::remove_tree(worktree.state());
}

Status commit_leftovers(const Worktree& worktree, const Site& site, const std::string& message, Hooks hooks) {
  const auto git_dir = worktree.git_dir();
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
  const os::Output output = ORCR_TRY(git.ask(commit, message));
  if (output.exit.ok()) return {};
  const std::string said = output.out + output.err;
  return server_error(output.exit.code == 1 ? "commit_refused" : "git",
                      fmt::format("git commit failed:\n{}", trim(tail_of(said, 8000))));
}

bool needs_setup(const Worktree& worktree, const Site& site) {
  if (site.recipe.setup.empty()) return false;
  if (setup_digest(worktree, site).value_or("unknown") == line_in(setup_stamp(worktree))) return false;
  os::remove_tree(setup_stamp(worktree));
  return true;
}

Status record_setup(const Worktree& worktree, const Site& site) {
  const std::string uncached =
      ORCR_TRY(Git(worktree.path, site.env)(clean_command("-ndx", {&site.recipe.cache, &site.recipe.copy})));
  if (uncached.empty()) {
    os::remove_tree(setup_spills(worktree));
  } else {
    ORCR_CHECK(os::write_file(setup_spills(worktree), uncached));
  }
  const std::string stamp = ORCR_TRY(setup_digest(worktree, site));
  return os::write_file(setup_stamp(worktree), stamp);
}

std::string digest_of_copies(const Site& site) {
  return digest_of_files(site.project.root, private_files(site));
}

}  // namespace orcr::repo
