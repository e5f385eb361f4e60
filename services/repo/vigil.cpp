#include "services/repo/vigil.h"

#include "services/repo/target.h"

namespace orcr::repo {
namespace {

// A git command or an editor's save is many file events.
constexpr Duration kSettleTime = millis(50);

// The folders to watch; none once the wait is over.
Result<std::vector<Path>> look(const RepoAwait& request) {
  const Site& site = request.site;
  const Objects objects = ORCR_TRY(Objects::open(site.project, site.env));
  if (request.leaves) {
    if (tip_of(objects, site).value_or("") != *request.leaves) return std::vector<Path>();
    std::vector<Path> folders{objects.common_dir()};
    for (const Path& name : Path("refs/heads/" + site.branch).parent_path())
      folders.push_back(folders.back() / name);
    return folders;
  }
  Obstacles obstacles(objects, site);
  const auto files = ORCR_TRY(objects.changed(request.base, request.head));
  return ORCR_TRY(obstacles.facing(files)) ? obstacles.folders_to_watch(files) : std::vector<Path>();
}

class Vigil : public std::enable_shared_from_this<Vigil> {
 public:
  Vigil(Loop& loop, RepoAwait request, Reply<Done> reply)
      : loop_(loop), request_(std::move(request)), reply_(std::move(reply)) {}

  void check() {
    loop_.offload(
        [request = request_] { return look(request); },
        [self = shared_from_this()](const Result<std::vector<Path>>& folders) { self->saw(folders); });
  }

  void end() {
    watches_.clear();
    timer_ = {};
  }

 private:
  void saw(const Result<std::vector<Path>>& folders) {
    if (!reply_.is_open() || !folders || folders->empty()) {
      end();
      return folders ? reply_(Done{}) : reply_(folders.error());
    }
    bool any_new = false;
    for (const Path& folder : *folders) {
      const bool known = watches_.contains(folder);
      auto watch =
          loop_.on_change(folder, [self = shared_from_this()](std::string_view) { self->check_soon(); });
      if (!watch) continue;
      watches_[folder] = std::move(*watch);
      any_new = any_new || !known;
    }
    if (any_new) check_soon();  // It may have changed before it was watched.
  }

  void check_soon() {
    if (timer_) return;
    timer_ = loop_.after(kSettleTime, [this] {
      check();
      timer_ = {};
    });
  }

  Loop& loop_;
  RepoAwait request_;
  Reply<Done> reply_;
  std::map<Path, Watch> watches_;
  Watch timer_;
};

}  // namespace

void keep_vigil(Loop& loop, const RepoAwait& request, const Reply<Done>& reply) {
  const auto vigil = std::make_shared<Vigil>(loop, request, reply);
  reply.on_abandoned([weak = std::weak_ptr(vigil)] {
    if (const auto left = weak.lock()) left->end();
  });
  vigil->check();
}

}  // namespace orcr::repo
