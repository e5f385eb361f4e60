// What kind of project a folder holds, and so what its orcr.json should say.
#pragma once

#include "common/config/config.h"

namespace orcr::init_tool {

struct Proposal {
  Strings kinds;
  Strings gate;
  Strings area_gate;
  Strings setup;
  Strings copy;
  Strings cache;
  Strings protected_;
  Strings allow_tools;
  std::optional<std::string> agent;  // For the workers, if the default one is not installed.
  ORCR_FIELDS(Proposal, kinds, gate, area_gate, setup, copy, cache, protected_, allow_tools, agent);
};

Proposal propose(const Path& root, const Config& config);

// The text of orcr.json.
std::string render(const Proposal& proposal);

}  // namespace orcr::init_tool
