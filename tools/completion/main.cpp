// orcr-completion: the shells' completion scripts, and the answers that they ask for.
#include <algorithm>

#include "common/cli/tool.h"
#include "tools/completion/values.h"
#include "tools/orcr/commands.h"

namespace orcr::completion {
namespace {

struct Completions {
  Candidates candidates;
  bool files = false;
  ORCR_FIELDS(Completions, candidates, files);
};

Result<cli::Description> description_of(const std::string& tool) {
  const os::Output output = ORCR_TRY(os::run({.argv = {os::tool_path("orcr-" + tool), "--describe"}}));
  return wire::from_json<cli::Description>(output.out);
}

Result<Place> first_word() {
  Place place{.command = {"orcr"}};
  for (const auto& [name, summary] : kCommands)
    place.known.push_back({std::string(name), std::string(summary)});
  for (const Candidate& verb : place_in("swarm", ORCR_TRY(description_of("swarm")), {""}).known) {
    if (std::ranges::count(kSwarmVerbs, verb.word) > 0) place.known.push_back(verb);
  }
  return place;
}

Result<Place> place_of(Strings words) {
  while (words.size() > 1 && words.front() == "--json") words.erase(words.begin());
  if (words.size() <= 1) return first_word();
  if (std::ranges::count(kSwarmVerbs, words.front()) > 0) words.insert(words.begin(), "swarm");
  const std::string tool = words.front();
  // Someone else's orcr-TOOL might take --describe for an order.
  if (std::ranges::count(kCommands, tool, &KnownCommand::name) == 0)
    return Place{.command = {tool}, .value = "FILE"};
  return place_in(tool, ORCR_TRY(description_of(tool)), {words.begin() + 1, words.end()});
}

Status candidates(cli::Tool& tool) {
  const Strings& words = tool.values("WORD");
  Place place = ORCR_TRY(place_of(words));
  const std::string typed = words.empty() ? "" : words.back().substr(place.lead.size());
  std::ranges::move(live_values(place, typed).value_or(Candidates()), std::back_inserter(place.known));
  Completions completions;
  for (const Candidate& each : place.known) {
    if (each.word.starts_with(typed)) completions.candidates.push_back({place.lead + each.word, each.about});
  }
  completions.files = takes_file(place) && completions.candidates.empty();
  tool.result(completions, [&](const Completions&) {
    if (completions.files) tool.line(":files");
    for (const Candidate& each : completions.candidates)
      tool.line("{}{}{}", each.word, each.about.empty() ? "" : "\t", each.about);
  });
  return {};
}

Status print_script(cli::Tool& tool, const std::string& shell) {
  tool.write(ORCR_TRY(os::read_file(os::data_path("completion/orcr." + shell))));
  return {};
}

}  // namespace
}  // namespace orcr::completion

int main(int argc, char** argv) {
  using namespace orcr::completion;
  using orcr::cli::Tool;
  return orcr::cli::run_tool(
      {.name = "orcr-completion",
       .summary = "Complete orcr's commands in bash, zsh or fish",
       .verbs =
           {{"bash", "Print the script for bash", {}, [](Tool& tool) { return print_script(tool, "bash"); }},
            {"zsh", "Print the script for zsh", {}, [](Tool& tool) { return print_script(tool, "zsh"); }},
            {"fish", "Print the script for fish", {}, [](Tool& tool) { return print_script(tool, "fish"); }},
            {"candidates",
             "Print what the last word could be; the scripts call this",
             {{"WORD...", "", "The words that follow orcr, after --"}},
             candidates}}},
      argc, argv);
}
