// A tool's command line, declared once for parsing and for --help.
//
//   Verb ls_verb() {
//     return {"ls", "List cars", {{"--colour", "COLOUR", "Only those of this colour"}, {"NAME?", "", "..."}},
//     list};
//   }
#pragma once

#include "common/base/result.h"

namespace orcr::cli {

class Tool;

struct Option {
  // A flag or option: "--all", "-p,--prompt". An operand: "ID", with `?` if it may be left out, or
  // `...` if there may be any number. Code refers to it by its last name, without that mark.
  std::string_view names;
  std::string_view
      value;  // What an option takes, such as "TEXT"; with `...` if it may be repeated. "" for a flag.
  std::string_view help;
  std::span<const std::string_view> choices = {};  // For the shell to offer.
};

template <wire::Choice E>
inline constexpr std::span<const std::string_view> kChoicesOf = wire::kTypeOf<E>.choices;

struct Verb {
  std::string_view name;  // With any aliases: "ls,list".
  std::string_view summary;
  std::vector<Option> options = {};
  Status (*run)(Tool&) = nullptr;  // Without it, the verb only groups others.
  std::vector<Verb> verbs = {};
};

// A tool's whole `main`. It adds --json, --help, --version and --describe, prints any error, and returns the
// exit code.
int run_tool(const Verb& tool, int argc, char** argv);

}  // namespace orcr::cli
