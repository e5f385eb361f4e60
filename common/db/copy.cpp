#include "common/db/copy.h"

#include "common/db/database.h"

namespace orcr::db {

Status copy(const Path& from, const Path& to) {
  os::remove_tree(to);
  ORCR_CHECK(os::make_directories(to.parent_path()));
  ORCR_CHECK(os::write_file(to, ""));  // So that it is private.
  try {
    Database(from, Database::Access::read_only).run("VACUUM INTO ?", {to.string()});
  } catch (const Failure& failure) {
    os::remove_tree(to);
    return server_error("backup_failed", std::string("cannot back up ") + failure.what());
  }
  return os::sync_to_disk(to);
}

Status keep_copy(const Path& copy, const Path& name) {
  if (rename(copy.c_str(), name.c_str()) != 0) return system_error("write " + name.string());
  return os::sync_to_disk(name.parent_path());
}

}  // namespace orcr::db
