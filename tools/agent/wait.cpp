#include <algorithm>

#include "tools/agent/verbs.h"

namespace orcr::agent_tool {
namespace {

// Best first. The worst among the agents is the exit code.
constexpr std::array kWaitExits = {0, 3, 5, 4};

size_t rank_of(const WaitOutcome& outcome) {
  if (outcome.ok) return 0;
  if (outcome.reason == "wait_timeout") return 1;
  return outcome.blocked_kind ? 3 : 2;
}

void print_outcomes(cli::Tool& tool, const WaitResult& result) {
  cli::Table table;
  for (const WaitOutcome& outcome : result.targets) {
    Strings& row = table.rows.emplace_back(Strings{outcome.path, outcome.reason});
    if (outcome.background_running) row.emplace_back("a background shell still runs");
    if (const auto& detail = outcome.blocked_detail ? outcome.blocked_detail : outcome.exit_detail)
      row.push_back(*detail);
  }
  tool.print(table);
}

void say_what_is_queued(cli::Tool& tool, const Strings& targets) {
  const auto queued =
      tool.call(AgentLs{.pattern = targets.size() == 1 ? std::optional(targets.front()) : std::nullopt,
                        .status = AgentStatus::queued});
  if (!queued || queued->agents.empty()) return;
  const Agent& first = queued->agents.front();
  if (first.queued_for)
    tool.hint(fmt::format("{} is queued at {}, waiting for {}", first.path, first.queue_position.value_or(1),
                          *first.queued_for));
}

Status wait(cli::Tool& tool) {
  const bool stream = tool.has("--stream");
  if (stream && tool.has("--any"))
    return invalid_request("conflicting_flags", "give --any or --stream, not both");
  const auto timeout = ORCR_TRY(tool.duration("--timeout"));
  AgentWait request{.any = stream || tool.has("--any")};
  request.targets = ORCR_TRY(tool.targets("TARGET"));
  if (tool.at_terminal() && !request.targets.empty()) say_what_is_queued(tool, request.targets);

  const int64_t began = awake_ms();
  size_t worst = 0;
  while (!request.targets.empty()) {
    if (timeout) request.timeout = millis(timeout->ms - (awake_ms() - began));
    tool.progress(fmt::format("waiting for {}; to watch: orcr top",
                              request.targets.size() == 1
                                  ? request.targets.front()
                                  : fmt::format("{} agents", request.targets.size())));
    const WaitResult result = ORCR_TRY(tool.call(request));
    tool.result(result, [&](const WaitResult&) { print_outcomes(tool, result); });
    for (const WaitOutcome& outcome : result.targets) worst = std::max(worst, rank_of(outcome));
    request.targets = stream ? result.pending : Strings();
  }
  tool.exit_with(kWaitExits.at(worst));
  return {};
}

}  // namespace

cli::Verb wait_verb() {
  return {"wait",
          "Wait until agents have finished their turns, are blocked, or have ended",
          {kTargets,
           {"--timeout", "DURATION", "Give up after this long; the agents go on"},
           {"--any", "", "Return as soon as one has settled"},
           {"--stream", "", "Print each as it settles"}},
          wait};
}

}  // namespace orcr::agent_tool
