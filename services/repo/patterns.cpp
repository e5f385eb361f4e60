#include "services/repo/patterns.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <span>

#include "common/os/file.h"

namespace orcr::repo {
namespace {

using Names = std::span<const std::string_view>;

bool name_matches(std::string_view pattern, std::string_view name) {
  return pattern == name || fnmatch(std::string(pattern).c_str(), std::string(name).c_str(), 0) == 0;
}

// Each stretch between two ** is taken where it first fits, which leaves the most room for the rest.
bool names_match(Names pattern, Names path) {
  for (bool anchored = true; !pattern.empty(); anchored = false) {
    const Names stretch(pattern.begin(), std::ranges::find(pattern, "**"));
    const auto found = std::search(path.begin(), path.end(), stretch.begin(), stretch.end(),
                                   [](auto name, auto wanted) { return name_matches(wanted, name); });
    if (found == path.end() || (anchored && found != path.begin())) return false;
    if (stretch.size() == pattern.size()) return true;
    path = Names(found + std::ssize(stretch), path.end());
    pattern = pattern.subspan(stretch.size() + 1);
    if (path.empty()) return false;
  }
  return true;
}

// After one of these comes the thing that is really run.
bool runs_its_argument(std::string_view word) {
  static const std::set<std::string_view> kRunners{
      "!",   ".",      "{",    "bash", "bun",     "command", "dash", "deno",  "do",     "elif", "else",
      "env", "exec",   "if",   "nice", "node",    "npx",     "perl", "php",   "poetry", "ruby", "run",
      "sh",  "source", "then", "time", "timeout", "tsx",     "uv",   "while", "zsh"};
  const std::string_view name = word.substr(word.rfind('/') + 1);
  return kRunners.contains(word.starts_with('/') ? name : word) ||
         (name.starts_with("python") && !name.ends_with(".sh"));
}

// An option, an assignment or a number.
bool is_modifier(std::string_view word) {
  return word.starts_with('-') || contains(word, "=") || word == "pipefail" ||
         word.find_first_not_of("0123456789smh") == std::string_view::npos;
}

}  // namespace

bool is_beneath(std::string_view pattern, std::string_view path) {
  std::vector<std::string_view> names = split(pattern, '/');
  std::erase_if(names, [](std::string_view name) { return name.empty() || name == "."; });
  return !names.empty() && names_match(names, split(path, '/'));
}

bool is_beneath_any(const Strings& patterns, std::string_view path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return is_beneath(pattern, path); });
}

bool matches_anywhere(std::string_view pattern, std::string_view path) {
  if (pattern.empty()) return false;
  const bool anchored = contains(pattern.substr(0, pattern.size() - 1), "/");
  return anchored ? is_beneath(pattern, path) : is_beneath("**/" + std::string(pattern), path);
}

Strings scripts_run_by(std::string_view shell_text) {
  std::string text(shell_text);
  std::erase_if(text, [](char letter) { return letter == '"' || letter == '\'' || letter == '\r'; });
  text = replace_all(replace_all(std::move(text), "$(dirname $0)/", ""), "\t", " ");
  std::ranges::replace_if(text, [](char letter) { return contains(";&|()`", {&letter, 1}); }, '\n');

  Strings scripts;
  Path folder;
  for (const std::string_view command : split(text, '\n')) {
    std::vector<std::string_view> words = split(command, ' ');
    std::erase_if(words, [](std::string_view word) { return is_modifier(word) && word != "sh"; });
    if (words.size() > 1 && words[0] == "cd") {
      folder = words[1];
      continue;
    }
    const auto program = std::ranges::find_if_not(words, runs_its_argument);
    if (program == words.end() || (program == words.begin() && !contains(*program, "/"))) continue;
    // What a variable holds is taken to be the root.
    const std::string_view path =
        program->starts_with('$') ? program->substr(program->find('/') + 1) : *program;
    scripts.push_back(Path(path).lexically_normal());
    if (!folder.empty()) scripts.push_back((folder / path).lexically_normal());
  }
  return scripts;
}

}  // namespace orcr::repo
