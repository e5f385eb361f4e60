// Running `git`, for what touches a working tree or runs the user's hooks, filters or signer.
#pragma once

#include "common/os/process.h"
#include "common/protocol/repo.h"

namespace orcr::repo {

// Each call blocks.
class Git {
 public:
  Git(Path folder, Environment env);
  // For a command that runs the user's hooks, which are stopped as a gate would be. So are its filters,
  // unless `may_stop` says no.
  static Git with_hooks(Path folder, const Site& site, std::function<bool()> may_stop = [] { return true; });

  // Its stdout. A failure is `server_error`/`git`, in git's own words.
  Result<std::string> operator()(const Strings& arguments, std::string_view input = {}) const;
  // The same, trimmed: for one line.
  Result<std::string> line(const Strings& arguments, std::string_view input = {}) const;
  // For a command whose exit status is an answer.
  Result<os::Output> ask(const Strings& arguments, std::string_view input = {}) const;

  struct Dirty {
    char staged;  // The two letters of `git status --porcelain`.
    char unstaged;
    std::string path;
  };
  // Takes no lock, and writes nothing.
  Result<std::vector<Dirty>> status(const Strings& options) const;

 private:
  Path folder_;
  Environment env_;
  std::optional<os::Allowance> allowance_;
};

// `git clean`, sparing these paths.
Strings clean_command(std::string flags, std::initializer_list<const Strings*> kept);

// The fields of output that -z asked for.
Strings nul_separated(std::string_view text);

// The first line of one of git's small files, such as HEAD; "" if there is none.
std::string line_in(const Path& file);

}  // namespace orcr::repo
