#include "services/repo/libgit2.h"

#include <fmt/format.h>

#include <array>
#include <mutex>

namespace orcr::repo {

// On first use, since it takes longer than the whole server does to start.
void start_libgit2() {
  static std::once_flag once;
  std::call_once(once, [] {
    git_libgit2_init();
    // These concern only working trees and fetching, which are left to git.
    std::array<const char*, 3> extensions{"worktreeconfig", "partialclone", "preciousobjects"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    // The user's own settings, safe.directory among them, are for git to apply.
    for (const int level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
      git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
    }
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    // By default a folder of over a hundred files would be inflated again at each look.
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, size_t{1} << 20);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);  // A partial clone lacks some objects.
  });
}

std::string last_libgit2_error() {
  const git_error* error = git_error_last();
  return error != nullptr ? error->message : "unknown error";
}

Status checked(int code, std::string_view doing) {
  if (code >= 0) return {};
  return server_error("git", fmt::format("cannot {}: {}", doing, last_libgit2_error()));
}

git_oid to_oid(const std::string& hex) {
  git_oid id{};
  if (hex.size() == GIT_OID_HEXSZ) git_oid_fromstr(&id, hex.c_str());
  return id;
}

std::string to_hex(const git_oid* id) {
  std::string hex(GIT_OID_HEXSZ, '0');
  git_oid_fmt(hex.data(), id);
  return hex;
}

}  // namespace orcr::repo
