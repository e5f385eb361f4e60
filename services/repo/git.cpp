#include "services/repo/git.h"

#include <fmt/format.h>

#include "common/service/log.h"

namespace orcr::repo {

constexpr int kMostHookMebibytes = 16;

Git::Git(Path folder, Environment env) : folder_(std::move(folder)), env_(std::move(env)) {
  env_["GIT_TERMINAL_PROMPT"] = "0";
}

Git Git::with_hooks(Path folder, const Site& site, std::function<bool()> may_stop) {
  Git git(std::move(folder), site.env);
  git.allowance_ = {site.recipe.timeout, int64_t{kMostHookMebibytes} << 20, std::move(may_stop)};
  return git;
}

Result<os::Output> Git::ask(const Strings& arguments, std::string_view input) const {
  // Housekeeping is left to the user's own commands: it would cost a process each time.
  Strings argv{"git", "-c", "maintenance.auto=false", "-c", "gc.auto=0"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  os::Output output =
      ORCR_TRY(os::run({.argv = std::move(argv), .cwd = folder_, .env = env_}, input, allowance_));
  if (output.overran) {
    const std::string note =
        fmt::format("a hook was stopped: it ran for longer than gate_timeout, or printed over {} MiB",
                    kMostHookMebibytes);
    log::warning("git {} in {}: {}", arguments.front(), folder_.string(), note);
    output.err += "\n[" + note + "]";
  }
  return output;
}

Result<std::string> Git::operator()(const Strings& arguments, std::string_view input) const {
  os::Output output = ORCR_TRY(ask(arguments, input));
  if (output.exit.ok()) return std::move(output.out);
  const std::string said = output.out + output.err;
  return server_error("git", fmt::format("git {} failed with {}: {}", arguments.front(),
                                         os::to_string(output.exit), trim(tail_of(said, 8000))));
}

Result<std::string> Git::line(const Strings& arguments, std::string_view input) const {
  const std::string output = ORCR_TRY((*this)(arguments, input));
  return std::string(trim(output));
}

Result<std::vector<Git::Dirty>> Git::status(const Strings& options) const {
  Strings arguments{"--no-optional-locks", "status", "--porcelain", "-z", "--no-renames"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const std::string output = ORCR_TRY((*this)(arguments));
  std::vector<Dirty> files;
  for (const std::string& entry : nul_separated(output)) {
    files.push_back({entry[0], entry[1], entry.substr(3)});
    if (entry.ends_with('/')) files.back().path.pop_back();
  }
  return files;
}

Strings clean_command(std::string flags, std::initializer_list<const Strings*> kept) {
  Strings command{"clean", std::move(flags)};
  for (const Strings* paths : kept) {
    for (const std::string& path : *paths) command.push_back("--exclude=/" + path);
  }
  return command;
}

Strings nul_separated(std::string_view text) {
  Strings fields;
  for (const std::string_view field : split(text, '\0')) {
    if (!field.empty()) fields.emplace_back(field);
  }
  return fields;
}

std::string line_in(const Path& file) {
  const std::string text = os::read_file(file).value_or("");
  return std::string(trim(std::string_view(text).substr(0, text.find('\n'))));
}

}  // namespace orcr::repo
