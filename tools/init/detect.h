// What kind of project a folder holds, and so what its orcr.json should say.
#pragma once

#include "common/base/text.h"
#include "common/os/file.h"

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
  ORCR_FIELDS(Proposal, kinds, gate, area_gate, setup, copy, cache, protected_, allow_tools);
};

Proposal propose(const Path& root);

// The text of orcr.json.
std::string render(const Proposal& proposal);

}  // namespace orcr::init_tool
