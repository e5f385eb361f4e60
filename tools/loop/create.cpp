#include "common/os/login_service.h"
#include "tools/loop/verbs.h"

namespace orcr::loop_tool {
namespace {

Result<Environment> chosen_environment(const cli::Tool& tool) {
  Environment env;
  if (const auto path = os::variable("PATH")) env["PATH"] = *path;
  for (const std::string& word : tool.values("--env")) {
    const std::string name = word.substr(0, word.find('='));
    const auto value = name.size() < word.size() ? word.substr(name.size() + 1) : os::variable(name.c_str());
    if (name.empty() || !value)
      return invalid_request("cli_parse", "--env " + word + " is not set here; set it, or give NAME=VALUE");
    env[name] = *value;
  }
  return env;
}

void print_created(cli::Tool& tool, const LoopInfo& loop) {
  Strings words;
  for (const std::string& word : loop.argv) words.push_back(shell_quote(word));
  tool.line("loop {} created", loop.name);
  tool.line("  command: {}", join(words, " "));
  tool.line("  cadence: {} ({}, {})", loop.cadence, loop.cadence_text, loop.tz);
  tool.line("  next:    {}, in {}", loop.next_fire_text.value_or(""),
            approximate(millis(loop.next_fire_at.value_or(0) - now() + 500)));
  tool.line("  cancel:  {}", loop.cancel);
  std::ignore = tool.flush();
  if (!os::exists(os::unit_file()))
    tool.hint("It fires only while the server runs. To start that at login: orcr server enable");
}

Status create(cli::Tool& tool) {
  LoopCreate request{.name = tool.values("NAME").front(),
                     .command = tool.values("--"),
                     .once_at = tool.value("--once-at"),
                     .overlap = tool.value("--overlap").value_or("queue"),
                     .cwd = std::filesystem::current_path(),
                     .tz = tool.value("--tz").value_or(os::local_zone())};
  // CRON may be left out, so the command is told from it by the -- before it.
  Strings operands = tool.values("COMMAND");
  if (const auto first = tool.value("CRON")) operands.insert(operands.begin(), *first);
  if (operands.size() > request.command.size() + 1)
    return invalid_request(
        "cli_parse", "put the schedule in quotes, and the command after --; see: orcr loop create --help");
  if (operands.size() > request.command.size()) request.cron = operands.front();
  request.max_concurrency = ORCR_TRY(tool.number("--max-concurrency")).value_or(1);
  request.timeout = ORCR_TRY(tool.duration("--timeout"));
  request.env = ORCR_TRY(chosen_environment(tool));
  return tool.show(request, [&](const OneLoop& created) { print_created(tool, created.loop); });
}

}  // namespace

cli::Verb create_verb() {
  return {"create",
          "Run a command on a schedule, or once",
          {kName,
           {"CRON?", "", "Five fields in quotes, such as '30 2 * * 1-5', or @daily and its kin"},
           {"COMMAND...", "", "After --. It runs here, without a shell"},
           {"--once-at", "WHEN", "In place of CRON: a duration from now, or a time"},
           {"--tz", "ZONE", "The time zone; the default is yours"},
           {"--max-concurrency", "N", "How many runs at once; the default is 1"},
           {"--overlap", "MODE", "When that many run: queue (the default) or skip", cli::kChoicesOf<Overlap>},
           {"--timeout", "DURATION", "Stop a run after this long"},
           {"--env", "NAME[=VALUE]...", "A variable for the command"}},
          create};
}

}  // namespace orcr::loop_tool
