// A project is a git repository.
#pragma once

#include "common/protocol/method.h"

namespace orcr {

struct Project {
  std::string id;
  std::string root;  // The user's checkout, where it is today: the main working tree.
  ORCR_FIELDS(Project, id, root);
};

}  // namespace orcr
