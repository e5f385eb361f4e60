// orcr-server: starts, stops and inspects the server.
#include "tools/server/verbs.h"

int main(int argc, char** argv) {
  using namespace orcr::server_tool;
  return orcr::cli::run_tool({.name = "orcr-server",
                              .summary = "Start, stop and inspect the server",
                              .verbs = {start_verb(), stop_verb(), restart_verb(), status_verb(), logs_verb(),
                                        prune_verb(), enable_verb(), disable_verb()}},
                             argc, argv);
}
