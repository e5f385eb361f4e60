// orcr: runs `orcr-COMMAND`, from beside itself or from PATH.
#include <unistd.h>

#include <algorithm>

#include "common/os/process.h"
#include "generated/version.h"
#include "tools/orcr/commands.h"

namespace orcr {
namespace {

int print(int fd, const std::string& text, int exit_code) { return os::write_all(fd, text) ? exit_code : 1; }

int help() {
  std::string text =
      "An orchestrator for AI coding agents\n\nUsage: orcr [--json] COMMAND [ARGUMENTS]\n\nCommands:\n";
  for (const auto& [name, summary] : kCommands) {
    text.append("  ").append(name).append(12 - name.size(), ' ').append(summary) += '\n';
  }
  text += "\nShort for swarm's own: " + join({kSwarmVerbs.begin(), kSwarmVerbs.end()}, ", ") + "\n";
  return print(STDOUT_FILENO, text + "\nNew here? orcr help tutorial. For a command: orcr COMMAND --help\n",
               0);
}

int fail(const Error& error, bool json) {
  if (json)
    return print(STDOUT_FILENO, R"({"ok":false,"error":)" + wire::to_json(error) + "}\n",
                 exit_code_of(error.code));
  return print(STDERR_FILENO, "error: " + escape_controls(describe(error)) + "\n", exit_code_of(error.code));
}

// For "ls": "agent ls", "task ls" and so on.
Strings commands_with_verb(const std::string& verb) {
  Strings commands;
  for (const KnownCommand& command : kCommands) {
    const std::string name(command.name);
    const auto described = os::run({.argv = {os::tool_path("orcr-" + name), "--describe"}});
    if (described && contains(described->out, R"("words":)" + wire::to_json(Strings{verb})))
      commands.push_back(join({name, verb}, " "));
  }
  return commands;
}

Error unknown_command(const std::string& word) {
  std::vector<std::string_view> names(kSwarmVerbs.begin(), kSwarmVerbs.end());
  for (const KnownCommand& command : kCommands) names.push_back(command.name);
  const Strings beneath = commands_with_verb(word);
  const auto meant = beneath.empty() ? nearest(word, names) : join(beneath, " or ");
  return invalid_request(
      "cli_parse",
      "unknown command " + word + (meant ? " (did you mean " + *meant + "?)" : "") + "; see: orcr --help");
}

int launch(Strings words) {
  const bool json = std::ranges::find(words, "--json") != words.end();
  const auto command = std::ranges::find_if(words, [](const std::string& word) { return word != "--json"; });
  if (command == words.end() || *command == "--help" || *command == "-h") return help();
  if (*command == "--version" || *command == "-V")
    return print(STDOUT_FILENO, std::string("orcr ") + kVersion + "\n", 0);

  const bool of_swarm = std::ranges::find(kSwarmVerbs, *command) != kSwarmVerbs.end();
  const std::string search_path =
      os::tool_path("").string() + ":" + os::variable("PATH").value_or("/usr/bin");
  const auto tool = contains(*command, "/")
                        ? std::nullopt
                        : os::find_program("orcr-" + (of_swarm ? "swarm" : *command), search_path);
  if (!tool) return fail(unknown_command(*command), json);
  if (!of_swarm) words.erase(command);
  words.insert(words.begin(), *tool);
  return fail(os::replace_process(words), json);
}

}  // namespace
}  // namespace orcr

int main(int argc, char** argv) { return orcr::launch({argv + 1, argv + argc}); }
