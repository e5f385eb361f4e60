// Where in a command line the cursor is, going by what the tool says of itself.
#pragma once

#include "common/cli/description.h"

namespace orcr::completion {

struct Candidate {
  std::string word;
  std::string about;
  ORCR_FIELDS(Candidate, word, about);
};
using Candidates = std::vector<Candidate>;

struct Place {
  Strings command;   // The tool's name, then its verbs.
  Candidates known;  // Verbs, flags or choices.
  // What else goes here, as the tool calls it: "ID", "TARGET". `flag` is the option that takes it, if any.
  std::string value = {};
  std::string flag = {};
  std::string lead = {};  // What the word has before the value: "--status=".
};

// `words` follow the tool's name; the last is the one being typed.
Place place_in(const std::string& tool, const cli::Description& description, const Strings& words);

}  // namespace orcr::completion
