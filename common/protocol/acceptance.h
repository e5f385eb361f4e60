// What a task's acceptance text asks for, and advice on tasks that an agent will find hard.
#pragma once

#include "common/protocol/tasks.h"

namespace orcr {

// The values of each key, in order. A key counts at the start of a line or after " | ".
struct Acceptance {
  Strings tests;  // "path:name"
  Strings commands;
  Strings asserts;
  Strings reads;
  Strings signatures;
  Strings edges;

  // One bash script that passes only if every `Cmd:` does.
  [[nodiscard]] std::optional<std::string> command() const;
  // The paths that `Test:` names, each once.
  [[nodiscard]] Strings test_files() const;
  // The paths that `Read:` names, each once, test files aside.
  [[nodiscard]] Strings source_files() const;
};

Acceptance parse_acceptance(std::string_view text);

struct Finding {
  std::string id;    // The task's.
  std::string rule;  // missing_test, missing_cmd, missing_assert, missing_read, long_estimate, ...
  std::string message;
  ORCR_FIELDS(Finding, id, rule, message);
};

// Nothing for an epic, or a type that is never dispatched.
std::vector<Finding> lint(const Task& task);

// Whether tasks of this type are given to agents.
bool is_workable_type(std::string_view type);

}  // namespace orcr
