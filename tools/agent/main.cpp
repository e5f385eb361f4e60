// orcr-agent: runs, messages and awaits agents.
#include "tools/agent/verbs.h"

int main(int argc, char** argv) {
  using namespace orcr::agent_tool;
  return orcr::cli::run_tool({.name = "orcr-agent",
                              .summary = "Run, message and await agents",
                              .verbs = {run_verb(), ask_verb(), send_verb(), answer_verb(), wait_verb(),
                                        logs_verb(), screen_verb(), attach_verb(), kill_verb(), ls_verb()}},
                             argc, argv);
}
