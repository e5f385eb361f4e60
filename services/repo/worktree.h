// One worktree on disk. Everything here blocks.
#pragma once

#include "common/os/job.h"
#include "services/repo/objects.h"

namespace orcr::repo {

struct Worktree {
  int number = 0;  // Unique in this orcr home.
  Path path;

  // Beside the tree: its temporary files, its job and what `setup` has done.
  [[nodiscard]] Path state() const { return path.string() + ".state"; }
  [[nodiscard]] os::Job job() const { return os::Job(state() / "job"); }
  [[nodiscard]] Environment variables() const;
  // Unset if the worktree is missing or broken.
  [[nodiscard]] std::optional<Path> git_dir() const;
};

// Puts right what others may have broken: its link to the repository, after either has been moved, and the
// locks of a git that was killed. Returns its git directory, unless it is beyond that.
std::optional<Path> mend(const Worktree& worktree, const Site& site);

// Makes it hold exactly `head`, which is a commit or a branch's ref, with the cache and copy paths. A
// worktree that is missing or cannot be reset is made anew.
Status reset(const Objects& objects, const Worktree& worktree, const Site& site, const std::string& head);
// A reset looks at every file, so a large worktree has that done as it falls idle. The next reset then only
// writes what differs. `claim_for_scrub` does not block, and gives no lock if it is not worth doing.
os::Fd claim_for_scrub(const Worktree& worktree);
Status scrub(const Objects& objects, const Worktree& worktree, const Site& site, const std::string& commit);

Status update_submodules(const Worktree& worktree, const Site& site);
// Discards what is neither committed nor ignored.
Status tidy(const Worktree& worktree, const Site& site);
void remove(const Worktree& worktree);

// Leaves it there and empty, which costs a disk far less than making it anew.
Status empty_folder(const Path& folder);

// Points a worktree's HEAD at a commit or a ref, and leaves its files alone.
Status set_head(const Path& git_dir, const std::string& head);

enum class Hooks : uint8_t { run, skip };
// Commits everything but copy and cache paths. A hook's refusal is `server_error`/`commit_refused`.
Status commit_leftovers(const Worktree& worktree, const Site& site, const std::string& message, Hooks hooks);

}  // namespace orcr::repo
