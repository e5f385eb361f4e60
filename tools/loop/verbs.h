// The commands of orcr-loop.
#pragma once

#include "common/cli/tool.h"
#include "common/protocol/loops.h"

namespace orcr::loop_tool {

cli::Verb create_verb();
cli::Verb pause_verb();
cli::Verb resume_verb();
cli::Verb rm_verb();
cli::Verb ls_verb();
cli::Verb logs_verb();
cli::Verb run_verb();

inline constexpr cli::Option kName{"NAME", "", "A loop's name"};
inline constexpr cli::Option kNames{"NAME...", "", "Loops' names; - reads them from stdin"};

inline void print_skipped(cli::Tool& tool, const std::vector<LoopReason>& skipped) {
  for (const LoopReason& loop : skipped) tool.line("skipped {} ({})", loop.name, loop.reason);
}

}  // namespace orcr::loop_tool
