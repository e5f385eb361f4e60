#include "services/memory/backups.h"

#include <algorithm>

#include "common/db/copy.h"

namespace orcr::memory {
namespace {

constexpr Duration kBackupInterval = hours(1);
constexpr size_t kBackupsKept = 10;

// One for each hour, so that a service which keeps restarting does not push the older ones out.
std::string backup_name(Timestamp time) { return "memory-" + to_rfc3339(time).substr(0, 13) + ".db"; }

Status copy_and_rotate(const Path& store_file, const Path& folder) {
  const Path partial = folder / "memory.partial";
  ORCR_CHECK(db::copy(store_file, partial));
  ORCR_CHECK(db::keep_copy(partial, folder / backup_name(now())));
  std::vector<Path> copies = os::entries_of(folder);
  std::erase_if(copies, [](const Path& file) { return !file.filename().string().starts_with("memory-"); });
  std::ranges::sort(copies, std::greater());
  for (size_t age = kBackupsKept; age < copies.size(); ++age) os::remove_tree(copies[age]);
  return {};
}

}  // namespace

void Backups::note_change() {
  if (!timer_) timer_ = service_->loop().at(last_try_ + kBackupInterval.ms, [this] { back_up(); });
}

void Backups::back_up() {
  timer_ = {};
  last_try_ = now();
  service_->loop().offload(
      [file = service_->store_file(), folder = folder_] { return copy_and_rotate(file, folder); },
      [](const Status& copied) { log::if_failed(copied, "backing up the memories"); });
}

}  // namespace orcr::memory
