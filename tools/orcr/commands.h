// The commands that come with orcr.
#pragma once

#include <array>
#include <string_view>

namespace orcr {

struct KnownCommand {
  std::string_view name;
  std::string_view summary;
};

inline constexpr auto kCommands = std::to_array<KnownCommand>({
    {"init", "Write orcr.json for this repository"},
    {"doctor", "Check that work can land, and say how to mend what is wrong"},
    {"task", "Keep a project's backlog"},
    {"plan", "Turn handoffs, a plan and issues into tasks"},
    {"work", "Take one task to a landed commit"},
    {"swarm", "Work the backlog with several agents"},
    {"top", "Watch and steer agents and the swarm"},
    {"agent", "Run, message and await agents"},
    {"loop", "Run commands on a schedule"},
    {"memory", "Keep what a project's agents have learned"},
    {"scaffold", "Start a TypeScript project that uses the SDK"},
    {"skill", "Teach coding agents to use orcr"},
    {"api", "Describe the socket API"},
    {"events", "Print or follow the journal"},
    {"server", "Start, stop and inspect the server"},
    {"call", "Send any request"},
    {"completion", "Complete orcr's commands in bash, zsh or fish"},
    {"help", "Read the manual"},
});

// Short for these commands of swarm.
inline constexpr auto kSwarmVerbs =
    std::to_array<std::string_view>({"start", "stop", "status", "attach", "logs", "directive", "cleanup"});

}  // namespace orcr
