// By default git syncs neither loose objects nor refs. A task is closed, and its own branch dropped, on the
// word that it has landed, so orcr syncs what a landing rests on. Everything here blocks.
#pragma once

#include "services/repo/objects.h"

namespace orcr::repo {

// Those that `to` has, and `from` lacks.
Status sync_objects(const Objects& objects, const Site& site, const std::string& from, const std::string& to);
Status sync_target(const Objects& objects, const Site& site);

}  // namespace orcr::repo
