#include "services/dispatcher/prompts.h"

#include <fmt/format.h>

namespace orcr::dispatch {

Blanks blanks_for(const Work& work, const ProjectConfig& config) {
  const Task& task = work.task;
  const auto flag = [](bool set) { return set ? "yes" : ""; };
  return {{"id", task.id},
          {"title", task.title},
          {"description", task.description},
          {"acceptance", task.acceptance},
          {"notes", bullets(task.notes)},
          {"areas", join(task.areas, ", ")},
          {"branch", work.branch},
          {"gate", fenced(join(gate_for(task, config), "\n"))},
          {"proof", fenced(join(proof_for(task, config), "\n"))},
          {"test_first", flag(needs_red_proof(work, config))},
          {"has_work", flag(work.workspace.has_work)},
          {"feedback", fenced(work.feedback)},
          {"conflicts", bullets(work.workspace.conflicts)},
          {"handoff", fenced(work.note)},
          {"memories", ""}};
}

std::string bullets(const Strings& items) { return items.empty() ? "" : "- " + join(items, "\n- "); }

std::string fenced(std::string_view text) {
  if (trim(text).empty()) return "";
  std::string fence = "```";
  while (contains(text, fence)) fence += fence;
  return fmt::format("{0}\n{1}\n{0}", fence, text.substr(0, text.find_last_not_of('\n') + 1));
}

}  // namespace orcr::dispatch
