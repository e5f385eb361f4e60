#include "common/cli/verb.h"

#include <unistd.h>

#include <CLI/CLI.hpp>

#include "common/cli/description.h"
#include "common/cli/tool.h"
#include "generated/version.h"

namespace orcr::cli {
namespace {

constexpr std::string_view kJsonHelp = "Print the result or the error as one line of JSON";

bool is_operand(const Option& option) { return !option.names.starts_with('-'); }
bool repeats(const Option& option) {
  return (is_operand(option) ? option.names : option.value).ends_with("...");
}
std::string_view unmarked(std::string_view word) { return word.substr(0, word.find_first_of("?.")); }
std::string key_of(const Option& option) { return std::string(unmarked(split(option.names, ',').back())); }

Error usage_error(const std::string& command, const std::string& problem) {
  return invalid_request("cli_parse", problem + "; see: " + command + " --help");
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& names) {
  const auto meant = nearest(word, names);
  return meant ? " (did you mean " + *meant + "?)" : "";
}

// The words of a command line, as far as they name verbs.
struct Invocation {
  const Verb* verb;
  std::string command;  // "orcr agent run"
  Strings rest;
  bool json = false;
};

Status descend(Invocation& invocation) {
  Strings& rest = invocation.rest;
  while (!rest.empty() && !invocation.verb->verbs.empty()) {
    const std::string word = rest.front();
    if (word != "--json") {
      std::vector<std::string_view> names;
      const Verb* chosen = nullptr;
      for (const Verb& verb : invocation.verb->verbs) {
        for (const std::string_view name : split(verb.name, ',')) {
          names.push_back(name);
          if (name == word) chosen = &verb;
        }
      }
      if (chosen == nullptr && (invocation.verb->run != nullptr || word.starts_with('-'))) break;
      if (chosen == nullptr)
        return usage_error(invocation.command, "unknown command " + word + suggestion(word, names));
      invocation.verb = chosen;
      invocation.command += " " + word;
    }
    rest.erase(rest.begin());
  }
  return {};
}

std::string help_of(const Verb& verb, const std::string& command) {
  std::string usage = "Usage: " + command +
                      (verb.verbs.empty()    ? ""
                       : verb.run != nullptr ? " [COMMAND]"
                                             : " COMMAND") +
                      " [OPTIONS]";
  Table commands;
  Table operands;
  Table options;
  for (const Verb& each : verb.verbs)
    commands.rows.push_back({"", replace_all(std::string(each.name), ",", ", "), std::string(each.summary)});
  for (const Option& option : verb.options) {
    if (is_operand(option)) {
      usage += " " + (option.names.ends_with('?') ? "[" + key_of(option) + "]" : std::string(option.names));
      operands.rows.push_back({"", key_of(option), std::string(option.help)});
    } else {
      options.rows.push_back(
          {"", replace_all(std::string(option.names), ",", ", ") + " " + std::string(option.value),
           std::string(option.help)});
    }
  }
  options.rows.push_back({"", "--json", std::string(kJsonHelp)});
  options.rows.push_back({"", "-h, --help", "Print this help"});

  std::string help = std::string(verb.summary) + "\n\n" + usage + "\n";
  for (const auto& [title, table] :
       {std::pair("Commands", &commands), {"Operands", &operands}, {"Options", &options}}) {
    if (!table->rows.empty()) help += fmt::format("\n{}:\n{}", title, table->render(true));
  }
  return help + fmt::format("\nThe manual: orcr help {}\n", split(command, ' ').at(1));
}

void describe_beneath(const Verb& verb, const Strings& words, Description& description) {
  DescribedCommand& command =
      description.commands.emplace_back(DescribedCommand{words, std::string(verb.summary)});
  for (const Option& option : verb.options) {
    const auto flags = split(is_operand(option) ? "" : option.names, ',');
    command.options.push_back({{flags.begin(), flags.end()},
                               std::string(unmarked(is_operand(option) ? option.names : option.value)),
                               repeats(option),
                               std::string(option.help),
                               {option.choices.begin(), option.choices.end()}});
  }
  if (verb.run != nullptr) command.options.push_back({{"--json"}, "", false, std::string(kJsonHelp)});
  command.options.push_back({{"--help"}, "", false, "Print the help"});
  for (const Verb& below : verb.verbs) {
    for (const std::string_view name : split(below.name, ',')) {
      Strings longer = words;
      longer.emplace_back(name);
      describe_beneath(below, longer, description);
    }
  }
}

int print_description(const Verb& tool) {
  Description description;
  describe_beneath(tool, {}, description);
  return os::write_all(STDOUT_FILENO, wire::to_json(description) + "\n") ? 0 : 1;
}

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (!is_operand(option) && option.value.empty())
    return app.add_flag(std::string(option.names))->disable_flag_override();
  // CLI11 reads "[a,b]" as a list for any option that takes many values at a time, so none does.
  return app.add_option(std::string(option.names))
      ->expected(1)
      ->allow_extra_args(false)
      ->multi_option_policy(repeats(option) ? CLI::MultiOptionPolicy::TakeAll
                                            : CLI::MultiOptionPolicy::TakeLast);
}

Status take_operands(const Invocation& invocation, Strings words, Arguments& arguments) {
  auto next = words.begin();
  const std::vector<Option>& options = invocation.verb->options;
  for (auto option = options.begin(); option != options.end(); ++option) {
    if (!is_operand(*option)) continue;
    // One that repeats leaves a word for each required one after it.
    const auto required = [](const Option& later) {
      return is_operand(later) && key_of(later) == later.names;
    };
    const auto spare =
        std::max<ptrdiff_t>(0, words.end() - next - std::count_if(option + 1, options.end(), required));
    const auto count = repeats(*option) ? spare : std::min<ptrdiff_t>(1, words.end() - next);
    if (count == 0 && required(*option))
      return usage_error(invocation.command, key_of(*option) + " is required");
    arguments[key_of(*option)].assign(next, next + count);
    next += count;
  }
  if (next != words.end()) return usage_error(invocation.command, "unexpected argument " + *next);
  return {};
}

Error unknown_option(const Invocation& invocation, const std::string& word) {
  std::vector<std::string_view> names{"--json", "--help"};
  for (const Option& option : invocation.verb->options) {
    if (!is_operand(option)) names.push_back(split(option.names, ',').back());
  }
  return usage_error(invocation.command, "unknown option " + word + suggestion(word, names));
}

// CLI11 reads the options. What it leaves over are the operands.
Result<Arguments> parse(Invocation& invocation) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  const std::vector<Option> common = {{"--json", "", ""}, {"-h,--help", "", ""}, {"--version", "", ""}};
  std::map<std::string, CLI::Option*> declared;
  for (const auto* options : {&common, &invocation.verb->options}) {
    for (const Option& option : *options) {
      if (!is_operand(option)) declared[key_of(option)] = declare(app, option);
    }
  }

  const auto dashes = std::ranges::find(invocation.rest, "--");
  try {
    app.parse(Strings(std::make_reverse_iterator(dashes), invocation.rest.rend()));
  } catch (const CLI::ParseError& error) {
    return usage_error(invocation.command, error.what());
  }
  Arguments arguments;
  for (const auto& [key, option] : declared) arguments[key] = option->results();
  if (!arguments["--help"].empty() || !arguments["--version"].empty()) return arguments;

  Strings operands = app.remaining();
  for (const std::string& word : operands) {
    const bool looks_like_option =
        word.size() > 1 && word[0] == '-' && !contains(word, " ") && !parse_integer(word);
    if (looks_like_option) return unknown_option(invocation, word);
  }
  if (dashes != invocation.rest.end()) {
    arguments["--"].assign(dashes + 1, invocation.rest.end());
    operands.insert(operands.end(), dashes + 1, invocation.rest.end());
  }
  arguments.try_emplace("--");
  ORCR_CHECK(take_operands(invocation, std::move(operands), arguments));
  return arguments;
}

Status perform(const Invocation& invocation, Tool& tool) {
  if (tool.has("--version")) {
    tool.line("orcr {}", kVersion);
  } else if (tool.has("--help") || invocation.verb->run == nullptr) {
    tool.write(help_of(*invocation.verb, invocation.command));
  } else {
    try {
      return invocation.verb->run(tool);
    } catch (const std::exception& failure) {
      return server_error("internal", failure.what());
    }
  }
  return {};
}

}  // namespace

int run_tool(const Verb& tool, int argc, char** argv) {
  Invocation invocation{&tool, replace_all(std::string(tool.name), "orcr-", "orcr "),
                        Strings(argv + 1, argv + argc)};
  if (invocation.rest == Strings{"--describe"}) return print_description(tool);
  const auto dashes = std::ranges::find(invocation.rest, "--");
  invocation.json = std::find(invocation.rest.begin(), dashes, "--json") != dashes;

  const Status found = descend(invocation);
  auto arguments = found ? parse(invocation) : found.error();
  Tool instance(arguments.value_or(Arguments()), invocation.json);
  // Closing ZeroMQ's threads in good order would take a fifth of a tool's whole run.
  _exit(instance.finish(arguments ? perform(invocation, instance) : arguments.error()));
}

}  // namespace orcr::cli
