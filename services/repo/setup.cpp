#include "services/repo/setup.h"

#include <fmt/format.h>

#include <set>

#include "services/repo/patterns.h"

namespace orcr::repo {
namespace {

namespace fs = std::filesystem;

// Exists while what `setup` made is all there.
Path setup_stamp(const Worktree& worktree) { return worktree.state() / "setup"; }

// Exists if `setup` makes more than the cache paths keep.
Path setup_spills(const Worktree& worktree) { return worktree.state() / "setup-spills"; }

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

std::string digest_of_copies(const Site& site) {
  return digest_of_files(site.project.root, private_files(site));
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

void forget_uncached_setup(const Worktree& worktree) {
  if (os::exists(setup_spills(worktree))) os::remove_tree(setup_stamp(worktree));
}

}  // namespace orcr::repo
