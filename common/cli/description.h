// What `TOOL --describe` prints: its whole command line, from which the shells' completions are made.
#pragma once

#include "common/base/text.h"
#include "common/wire/type.h"

namespace orcr::cli {

struct DescribedOption {
  Strings flags;      // None for an operand.
  std::string value;  // What it takes or stands for, such as "ID". "" for a flag.
  bool repeats = false;
  std::string help;
  Strings choices;
  ORCR_FIELDS(DescribedOption, flags, value, repeats, help, choices);
};

struct DescribedCommand {
  Strings words;  // After the tool's name. Each alias is a command of its own.
  std::string summary;
  std::vector<DescribedOption> options;
  ORCR_FIELDS(DescribedCommand, words, summary, options);
};

struct Description {
  std::vector<DescribedCommand> commands;  // The tool itself is first.
  ORCR_FIELDS(Description, commands);
};

}  // namespace orcr::cli
