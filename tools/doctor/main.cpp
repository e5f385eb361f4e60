// orcr-doctor: checks that work could land, before any tokens are spent on it.
#include <algorithm>

#include "tools/doctor/examination.h"

namespace orcr::doctor {
namespace {

struct Diagnosis {
  bool healthy = true;
  std::vector<Finding> findings;
  ORCR_FIELDS(Diagnosis, healthy, findings);
};

Status examine(cli::Tool& tool) {
  Examination exam(tool);
  for (const auto check : {check_server, check_terminal, check_repository, check_providers, check_gate})
    check(exam);
  const bool healthy = std::ranges::count(exam.findings, Verdict::problem, &Finding::verdict) == 0;
  tool.result(Diagnosis{healthy, exam.findings}, [](const Diagnosis&) {});
  if (!healthy) tool.exit_with(exit_code_of(ErrorCode::environment_error));
  if (healthy && exam.settings) tool.hint("next: orcr task create TITLE, then orcr work ID");
  return {};
}

}  // namespace
}  // namespace orcr::doctor

int main(int argc, char** argv) {
  return orcr::cli::run_tool({"orcr-doctor",
                              "Check that work can land, and say how to mend what is wrong",
                              {{"--quick", "", "Do not run the gate"},
                               {"-a,--agent", "PROVIDER", "Check this provider as the workers'"}},
                              orcr::doctor::examine},
                             argc, argv);
}
