#include "services/dispatcher/work.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/protocol/acceptance.h"

namespace orcr::dispatch {

bool Work::is_in(std::initializer_list<Stage> stages) const {
  return std::ranges::find(stages, stage) != stages.end();
}

bool Work::in_conversation() const { return stage >= Stage::launch && stage <= Stage::asked; }

bool Work::holds_slot() const {
  return stage == Stage::claim || (stage >= Stage::prepare && stage <= Stage::deny);
}

bool Work::in_flight() const {
  return stage >= Stage::claim && stage <= Stage::base && stage != Stage::asked;
}

bool Work::holds_areas() const { return stage != Stage::areas && stage != Stage::held && !is_ending(); }

bool Work::needs_person() const {
  return is_cut_off() ||
         is_in({Stage::asked, Stage::base_red, Stage::held, Stage::obstructed, Stage::hooks_changed});
}

bool Work::has_idle_worker() const {
  return worker && !worker->evicted && (errand == Errand::review || !in_conversation());
}

std::string_view Work::phase() const {
  using enum Stage;
  switch (stage) {
    case areas: return "waiting_for_area";
    case slot: return wake_at ? "backing_off" : "waiting_for_slot";
    case prepare: return "worktree";
    case launch:
    case send:
    case turn:
    case deny: return name_of(errand);
    case asked: return "question";
    case collect: return "implement";
    case probe:
    case red:
    case green: return "proof";
    case base: return "gate";
    case park: return "land";
    case obstructed: return "landing_waits";
    case close: return "land";
    case save:
    case give_back: return "cleanup";
    case settle: return "epic";
    default: return name_of(stage);
  }
}

const TierModel& Crew::model_for(Tier tier) const {
  return tier == Tier::fast ? tiers.fast : tier == Tier::deep ? tiers.deep : tiers.balanced;
}

const std::string& Crew::provider_for(const Work& work) const {
  if (const auto& hand = work.hand()) return hand->provider;
  return work.errand == Errand::review && reviewer ? *reviewer : worker;
}

Tier tier_of(const Work& work, const ProjectConfig& config) {
  return work.attempt() >= config.attempts ? Tier::deep : work.task.tier;
}

bool needs_red_proof(const Work& work, const ProjectConfig& config) {
  const Task& task = work.task;
  const auto choice = task.metadata.find("tdd");
  const bool off = choice != task.metadata.end() && lowercase(choice->second) == "off";
  return config.tdd && !off && task.type != "chore" && task.type != "research" && !work.red_commit;
}

std::optional<std::string> acceptance_command(const Task& task) {
  return parse_acceptance(task.acceptance).command();
}

Strings gate_for(const Task& task, const ProjectConfig& config) {
  if (config.area_gate.empty() || task.areas.empty()) return config.gate;
  Strings commands;
  for (const std::string& area : task.areas) {
    for (const std::string& command : config.area_gate) {
      commands.push_back(fmt::format("export ORCR_AREA={}; {}", shell_quote(area), command));
    }
  }
  return commands;
}

Strings proof_for(const Task& task, const ProjectConfig& config) {
  const auto command = acceptance_command(task);
  return command ? Strings{*command} : gate_for(task, config);
}

std::string commit_message(const Task& task, const ProjectConfig& config) {
  const char* kind = task.type == "bug"                                ? "fix"
                     : task.type == "chore" || task.type == "research" ? "chore"
                                                                       : "feat";
  std::string message = config.commit_message;
  if (task.areas.empty()) message = replace_all(replace_all(message, "({area})", ""), "[{area}]", "");
  // The title is marked by a byte that no escaped text holds, so that an area cannot call for it.
  message =
      replace_all(replace_all(replace_all(message, "{title}", "\x01"), "{kind}", kind), "{id}", task.id);
  message = replace_all(message, "{area}", escape_controls(join(task.areas, ",")));
  message = replace_all(message, "\x01", escape_controls(task.title));
  return fmt::format("{}\n\nTask: {}\n", trim(message), task.id);
}

}  // namespace orcr::dispatch
