#include "services/repo/durability.h"

#include <set>

namespace orcr::repo {
namespace {

// With the folders on the way to each. What is not there has been packed, and git does sync packs.
Status sync_beneath(const Path& root, const std::vector<Path>& files) {
  std::set<Path, std::greater<>> paths;  // A folder comes after what it holds.
  for (const Path& file : files) {
    for (Path path = file; !path.empty(); path = path.parent_path()) paths.insert(path);
  }
  for (const Path& path : paths) {
    const Status synced = os::sync_to_disk(root / path);
    if (!synced && os::exists(root / path)) return synced;
  }
  return {};
}

}  // namespace

Status sync_objects(const Objects& objects, const Site& site, const std::string& from,
                    const std::string& to) {
  const std::string ids = ORCR_TRY(Git(site.project.root, site.env)(
      {"rev-list", "--objects", "--no-object-names", "--missing=allow-any", to, "--not", from}));
  std::vector<Path> files;
  for (const std::string_view id : lines_of(ids))
    files.push_back(Path("objects") / id.substr(0, 2) / id.substr(2));
  return sync_beneath(objects.common_dir(), files);
}

Status sync_target(const Objects& objects, const Site& site) {
  return sync_beneath(objects.common_dir(), {Path("refs/heads") / site.branch});
}

}  // namespace orcr::repo
