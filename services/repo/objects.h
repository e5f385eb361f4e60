// A repository's objects and refs, through libgit2. It never opens an index or a working file.
#pragma once

#include "common/protocol/repo.h"
#include "services/repo/git.h"

struct git_repository;

namespace orcr::repo {

struct Commit {
  std::string tree;
  Strings parents;
};

struct ChangedFile {
  std::string path;
  bool added = false;
  bool removed = false;
};

// For one thread at a time. Commits and trees are named in hex.
class Objects {
 public:
  // A format that libgit2 cannot read is `environment_error`/`unsupported_repository`.
  static Result<Objects> open(const Project& project, const Environment& env = os::current_environment());

  [[nodiscard]] const Path& common_dir() const { return common_dir_; }
  [[nodiscard]] std::string setting(const char* key) const;  // Of the repository's own config.

  [[nodiscard]] std::optional<std::string> resolve(const std::string& ref) const;
  // What a worktree has checked out.
  [[nodiscard]] std::optional<std::string> head_of(const Path& git_dir) const;
  [[nodiscard]] Strings refs_matching(const std::string& glob) const;
  // These two are for orcr's own refs, whose stale locks they break.
  Status set_ref(const std::string& ref, const std::string& commit) const;
  Status drop_ref(const std::string& ref) const;

  Result<Commit> commit(const std::string& id) const;
  [[nodiscard]] std::optional<std::string> merge_base(const std::string& one, const std::string& other) const;
  // Whether `commit` is `tip` or one of its ancestors.
  [[nodiscard]] bool reaches(const std::string& tip, const std::string& commit) const;
  Result<std::string> write_commit(const std::string& tree, const std::string& parent,
                                   const std::string& message, const GitSetup& setup) const;

  [[nodiscard]] bool holds(const std::string& commit, const std::string& path) const;
  [[nodiscard]] std::optional<std::string> file(const std::string& commit, const std::string& path) const;
  // Whether all that a working tree holds is named in the commit, or is beneath one of `spared`.
  [[nodiscard]] bool accounts_for(const std::string& commit, const Path& top, const Strings& spared) const;
  Result<std::vector<ChangedFile>> changed(const std::string& from, const std::string& to) const;
  // The tree of `onto` with a change's files put in it, where that takes no merging: the change removes
  // nothing, and `onto` has its files, and their folders, as its base had them.
  [[nodiscard]] std::optional<std::string> overlay(const std::string& base, const std::string& head,
                                                   const std::string& onto) const;
  // Only of `paths` and what is beneath them, if any are given.
  Result<Patch> patch(const std::string& from, const std::string& to, const Strings& paths,
                      size_t limit) const;

 private:
  Objects(git_repository* repository, Path common_dir, Git git);

  std::shared_ptr<git_repository> repository_;
  Path common_dir_;
  Git git_;
};

std::string digest(std::string_view bytes);
bool is_branch_name(const std::string& name);

}  // namespace orcr::repo
