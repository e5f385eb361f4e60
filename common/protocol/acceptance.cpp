#include "common/protocol/acceptance.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace orcr {
namespace {

constexpr int kMostMinutes = 7;
constexpr size_t kMostTestFiles = 1;
constexpr size_t kMostSourceFiles = 4;
constexpr std::string_view kKeySeparator = " | ";

struct AcceptanceKey {
  std::string_view label;
  Strings Acceptance::* values;
};

constexpr std::array kAcceptanceKeys{
    AcceptanceKey{"Test:", &Acceptance::tests},           AcceptanceKey{"Cmd:", &Acceptance::commands},
    AcceptanceKey{"Assert:", &Acceptance::asserts},       AcceptanceKey{"Read:", &Acceptance::reads},
    AcceptanceKey{"Signature:", &Acceptance::signatures}, AcceptanceKey{"Edges:", &Acceptance::edges}};

const AcceptanceKey* key_starting(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\v\f")));
  for (const AcceptanceKey& key : kAcceptanceKeys) {
    if (text.starts_with(key.label)) return &key;
  }
  return nullptr;
}

// Cuts a line at each " | " that a key follows.
std::vector<std::string_view> clauses_of(std::string_view line) {
  std::vector<std::string_view> clauses;
  size_t start = 0;
  for (size_t bar = line.find(kKeySeparator); bar != std::string_view::npos;
       bar = line.find(kKeySeparator, bar + 1)) {
    if (key_starting(line.substr(bar + kKeySeparator.size())) == nullptr) continue;
    clauses.push_back(trim(line.substr(start, bar - start)));
    start = bar + kKeySeparator.size();
  }
  clauses.push_back(trim(line.substr(start)));
  return clauses;
}

// The words that look like paths, without the ":name" or ":line" after them.
Strings paths_in(const Strings& values, const Strings& except = {}) {
  Strings paths;
  std::set<std::string> seen(except.begin(), except.end());
  for (const std::string& value : values) {
    const std::string spaced = replace_all(replace_all(replace_all(value, ",", " "), ";", " "), "`", " ");
    for (const std::string_view word : split(spaced, ' ')) {
      const std::string path(word.substr(0, word.find(':')));
      const bool is_path = path.find_first_of("./") < path.size() - 1;
      const bool is_file = is_path || (!path.empty() && path.size() < word.size());
      if (!path.empty() && is_file && seen.insert(path).second) paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace

Acceptance parse_acceptance(std::string_view text) {
  Acceptance acceptance;
  for (const std::string_view line : lines_of(text)) {
    for (const std::string_view clause : clauses_of(line)) {
      const AcceptanceKey* key = key_starting(clause);
      if (key == nullptr) continue;
      const std::string_view value = trim(clause.substr(key->label.size()));
      if (!value.empty()) (acceptance.*key->values).emplace_back(value);
    }
  }
  return acceptance;
}

std::optional<std::string> Acceptance::command() const {
  if (commands.empty()) return std::nullopt;
  if (commands.size() == 1) return commands.front();
  return "(\n" + join(commands, "\n) && (\n") + "\n)";  // The newlines end any trailing comment.
}

Strings Acceptance::test_files() const { return paths_in(tests); }

Strings Acceptance::source_files() const { return paths_in(reads, test_files()); }

bool is_workable_type(std::string_view type) {
  return type == "task" || type == "bug" || type == "feature" || type == "chore" || type == "research";
}

std::vector<Finding> lint(const Task& task) {
  std::vector<Finding> findings;
  if (!is_workable_type(task.type)) return findings;
  const auto advise = [&](bool applies, const char* rule, std::string message) {
    if (applies) findings.push_back({task.id, rule, std::move(message)});
  };
  const Acceptance acceptance = parse_acceptance(task.acceptance);
  const size_t tests = acceptance.test_files().size();
  const size_t sources = acceptance.source_files().size();
  advise(acceptance.tests.empty(), "missing_test", "no Test: names the test that proves it, as path:name");
  advise(acceptance.commands.empty(), "missing_cmd", "no Cmd: gives the command that must pass");
  advise(acceptance.asserts.empty(), "missing_assert", "no Assert: says what the test checks");
  advise(acceptance.reads.empty(), "missing_read", "no Read: names the files to read first");
  advise(task.estimate > kMostMinutes, "long_estimate",
         fmt::format("split it: the estimate of {} minutes exceeds {}", task.estimate.value_or(0),
                     kMostMinutes));
  advise(tests > kMostTestFiles, "many_test_files", fmt::format("split it: it names {} test files", tests));
  advise(sources > kMostSourceFiles, "many_source_files",
         fmt::format("split it: it names {} source files, more than {}", sources, kMostSourceFiles));
  advise(contains(" " + lowercase(task.title) + " ", " and "), "and_in_title",
         "split it: its title has \"and\"");
  return findings;
}

}  // namespace orcr
