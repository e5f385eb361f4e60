// The commands of orcr-agent, one to a file.
#pragma once

#include <functional>

#include "common/cli/tool.h"
#include "common/protocol/agents.h"

namespace orcr::agent_tool {

cli::Verb run_verb();
cli::Verb ask_verb();
cli::Verb send_verb();
cli::Verb answer_verb();
cli::Verb wait_verb();
cli::Verb logs_verb();
cli::Verb screen_verb();
cli::Verb attach_verb();
cli::Verb kill_verb();
cli::Verb ls_verb();

inline constexpr cli::Option kTarget{"TARGET", "", "A path, a uuid or the start of one"};
inline constexpr cli::Option kTargets{"TARGET...", "", "Paths, patterns or uuids; - reads them from stdin"};

// What `run` and `ask` share.
std::vector<cli::Option> spawn_options();
Result<AgentRun> spawn_request(cli::Tool& tool);

// Calls `each` for the target, or for every one that "-" pipes in, as it comes. One that fails is reported,
// and the rest go on.
Status for_each_target(cli::Tool& tool, const std::function<Status(const std::string&)>& each);

}  // namespace orcr::agent_tool
