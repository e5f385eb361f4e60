// orcr-loop: runs commands on a schedule.
#include "tools/loop/verbs.h"

int main(int argc, char** argv) {
  using namespace orcr::loop_tool;
  return orcr::cli::run_tool(
      {.name = "orcr-loop",
       .summary = "Run commands on a schedule",
       .verbs = {create_verb(), pause_verb(), resume_verb(), rm_verb(), ls_verb(), logs_verb(), run_verb()}},
      argc, argv);
}
