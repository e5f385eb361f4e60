// orcr-memory: what a project's agents have learned.
#include "tools/memory/verbs.h"

int main(int argc, char** argv) {
  using namespace orcr::memory_tool;
  return orcr::cli::run_tool({.name = "orcr-memory",
                              .summary = "Keep and recall what a project's agents have learned",
                              .verbs = {add_verb(), search_verb(), ls_verb(), rm_verb(), consolidate_verb()}},
                             argc, argv);
}
