#include "tools/completion/place.h"

#include <algorithm>
#include <utility>

namespace orcr::completion {
namespace {

using cli::DescribedCommand;
using cli::DescribedOption;

const DescribedCommand* beneath(const cli::Description& description, const DescribedCommand& command,
                                const std::string& verb) {
  Strings words = command.words;
  words.push_back(verb);
  const auto found = std::ranges::find(description.commands, words, &DescribedCommand::words);
  return found == description.commands.end() ? nullptr : &*found;
}

const DescribedOption* option_taking_value(const DescribedCommand& command, const std::string& flag) {
  for (const DescribedOption& option : command.options) {
    if (!option.value.empty() && std::ranges::count(option.flags, flag) > 0) return &option;
  }
  return nullptr;
}

const DescribedOption* operand_at(const DescribedCommand& command, size_t position) {
  for (const DescribedOption& option : command.options) {
    if (option.flags.empty() && (option.repeats || position-- == 0)) return &option;
  }
  return nullptr;
}

void expect(const DescribedOption& option, Place& place) {
  for (const std::string& choice : option.choices) place.known.push_back({choice, ""});
  if (option.choices.empty()) place.value = option.value;
  if (!option.flags.empty()) place.flag = option.flags.back();
}

void offer_verbs(const cli::Description& description, const DescribedCommand& command, Place& place) {
  for (const DescribedCommand& each : description.commands) {
    if (!each.words.empty() && beneath(description, command, each.words.back()) == &each)
      place.known.push_back({each.words.back(), each.summary});
  }
}

void offer_flags(const DescribedCommand& command, Place& place) {
  for (const DescribedOption& option : command.options) {
    if (!option.flags.empty()) place.known.push_back({option.flags.back(), option.help});
  }
}

}  // namespace

Place place_in(const std::string& tool, const cli::Description& description, const Strings& words) {
  const DescribedCommand* command = &description.commands.at(0);
  const DescribedOption* awaited = nullptr;
  size_t operands = 0;
  for (const std::string& word : std::span(words).first(words.size() - 1)) {
    if (std::exchange(awaited, nullptr) != nullptr) continue;
    if (word == "--") return {.command = {tool}, .value = "FILE"};
    if (word.size() > 1 && word.starts_with('-')) {
      awaited = option_taking_value(*command, word);
    } else if (const DescribedCommand* verb =
                   operands == 0 ? beneath(description, *command, word) : nullptr) {
      command = verb;
    } else {
      ++operands;
    }
  }

  Place place{.command = command->words};
  place.command.insert(place.command.begin(), tool);
  const std::string& typed = words.back();
  if (const size_t equals = typed.find('=');
      awaited == nullptr && typed.starts_with("--") && equals != std::string::npos) {
    awaited = option_taking_value(*command, typed.substr(0, equals));
    place.lead = typed.substr(0, equals + 1);
  }
  if (awaited != nullptr) {
    expect(*awaited, place);
  } else if (typed.starts_with('-')) {
    offer_flags(*command, place);
  } else {
    if (operands == 0) offer_verbs(description, *command, place);
    if (const DescribedOption* operand = operand_at(*command, operands)) expect(*operand, place);
    if (place.known.empty() && place.value.empty()) offer_flags(*command, place);
  }
  return place;
}

}  // namespace orcr::completion
