// The checks, one subject to a file, and what they share.
#pragma once

#include "common/cli/tool.h"
#include "common/config/config.h"
#include "common/config/project_config.h"

namespace orcr::doctor {

ORCR_ENUM(Verdict, ok, warning, problem);

struct Finding {
  std::string check;
  Verdict verdict = Verdict::ok;
  std::string message;
  std::optional<std::string> fix;
  std::optional<std::string> output;  // Of a command that failed.
  ORCR_FIELDS(Finding, check, verdict, message, fix, output);
};

class Examination {
 public:
  explicit Examination(cli::Tool& tool) : tool(tool) {}

  // Each is printed as it is found.
  void add(Finding finding);
  void ok(std::string check, std::string message) {
    add({std::move(check), Verdict::ok, std::move(message)});
  }
  void warn(std::string check, std::string message, std::string fix) {
    add({std::move(check), Verdict::warning, std::move(message), std::move(fix)});
  }
  void fail(std::string check, std::string message, std::string fix) {
    add({std::move(check), Verdict::problem, std::move(message), std::move(fix)});
  }
  // `fix` is for an error that names no remedy of its own.
  void fail(std::string check, const Error& error, std::string fix);

  cli::Tool& tool;
  std::vector<Finding> findings;

  // What earlier checks have learned.
  Config config;
  bool server_runs = false;
  std::optional<Project> project;
  std::optional<ProjectConfig> settings;
  std::optional<GitSetup> git;
};

void check_server(Examination& exam);
void check_terminal(Examination& exam);
void check_repository(Examination& exam);
void check_providers(Examination& exam);
void check_gate(Examination& exam);

inline std::optional<Path> on_path(const std::string& program) {
  return os::find_program(program, os::variable("PATH").value_or(""));
}

}  // namespace orcr::doctor
