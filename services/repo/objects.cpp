#include "services/repo/objects.h"

#include <fmt/format.h>
#include <git2.h>
#include <git2/sys/commit.h>
#include <git2/sys/repository.h>

#include <algorithm>
#include <mutex>

#include "common/git/project.h"
#include "common/os/folder.h"
#include "services/repo/locks.h"
#include "services/repo/patterns.h"

namespace orcr::repo {
namespace {

// Owns what a libgit2 call puts in `out()`.
template <class T, void (*kFree)(T*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() { kFree(pointer_); }
  T** out() { return &pointer_; }
  operator T*() const { return pointer_; }

 private:
  T* pointer_ = nullptr;
};
using OwnedTree = Owned<git_tree, git_tree_free>;
using OwnedEntry = Owned<git_tree_entry, git_tree_entry_free>;
using OwnedSignature = Owned<git_signature, git_signature_free>;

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

// libgit2 fails on a locked ref, where git would wait.
std::mutex& ref_lock() {
  static std::mutex lock;
  return lock;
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

Result<OwnedTree> tree_of(git_repository* repository, const std::string& commit) {
  const git_oid id = to_oid(commit);
  Owned<git_commit, git_commit_free> found;
  ORCR_CHECK(checked(git_commit_lookup(found.out(), repository, &id), "read commit " + commit));
  OwnedTree tree;
  ORCR_CHECK(checked(git_commit_tree(tree.out(), found), "read the tree of " + commit));
  return tree;
}

OwnedEntry entry_in(const git_tree* tree, const std::string& path) {
  OwnedEntry entry;
  git_tree_entry_bypath(entry.out(), tree, path.c_str());
  return entry;
}

OwnedEntry entry_at(git_repository* repository, const std::string& commit, const std::string& path) {
  const auto tree = tree_of(repository, commit);
  return tree ? entry_in(*tree, path) : OwnedEntry();
}

bool same_entry(const git_tree_entry* one, const git_tree_entry* other) {
  if (one == nullptr || other == nullptr) return one == other;
  return git_oid_equal(git_tree_entry_id(one), git_tree_entry_id(other)) != 0 &&
         git_tree_entry_filemode(one) == git_tree_entry_filemode(other);
}

bool is_folder(const git_tree_entry* entry) {
  return entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
}

// A tree that has run out sorts last.
int order_of(const git_tree_entry* one, const git_tree_entry* other) {
  if (one == nullptr) return 1;
  return other == nullptr ? -1 : git_tree_entry_cmp(one, other);
}

// Unlike libgit2's own diff, this never enters a folder that is the same on both sides.
Status compare_trees(git_repository* repository, const git_tree* old_tree, const git_tree* new_tree,
                     const std::string& prefix, std::vector<ChangedFile>& changes) {
  const auto entry = [](const git_tree* tree, size_t index) {
    return tree != nullptr ? git_tree_entry_byindex(tree, index) : nullptr;
  };
  size_t old_index = 0;
  size_t new_index = 0;
  while (true) {
    const git_tree_entry* before = entry(old_tree, old_index);
    const git_tree_entry* after = entry(new_tree, new_index);
    if (before == nullptr && after == nullptr) return {};
    const int order = order_of(before, after);
    if (order <= 0) ++old_index;
    if (order >= 0) ++new_index;
    if (order > 0) before = nullptr;
    if (order < 0) after = nullptr;
    if (same_entry(before, after)) continue;
    const std::string path = prefix + git_tree_entry_name(after != nullptr ? after : before);
    if (!is_folder(before) && !is_folder(after)) {
      changes.push_back({path, before == nullptr, after == nullptr});
      continue;
    }
    std::array<OwnedTree, 2> folders;
    for (const auto& [side, folder] : {std::pair(before, folders[0].out()), {after, folders[1].out()}}) {
      if (side == nullptr) continue;
      ORCR_CHECK(checked(git_tree_lookup(folder, repository, git_tree_entry_id(side)), "read " + path));
    }
    ORCR_CHECK(compare_trees(repository, folders[0], folders[1], path + "/", changes));
  }
}

bool names_all(git_repository* repository, const git_tree* tree, const Path& folder,
               const std::string& prefix, const Strings& spared) {
  const auto names = os::names_in(folder);
  if (!names) return false;
  for (const std::string& name : *names) {
    const git_tree_entry* entry = git_tree_entry_byname(tree, name.c_str());
    if (entry == nullptr && prefix + name != ".git" && !is_beneath_any(spared, prefix + name)) return false;
    if (!is_folder(entry)) continue;
    OwnedTree inner;
    if (git_tree_lookup(inner.out(), repository, git_tree_entry_id(entry)) < 0 ||
        !names_all(repository, inner, folder / name, prefix + name + "/", spared)) {
      return false;
    }
  }
  return true;
}

Result<OwnedSignature> signature_of(const GitIdentity& identity) {
  OwnedSignature signature;
  ORCR_CHECK(checked(git_signature_now(signature.out(), identity.name.c_str(), identity.email.c_str()),
                     "use git's user.name and user.email"));
  return signature;
}

}  // namespace

Objects::Objects(git_repository* repository, Path common_dir, Git git)
    : repository_(repository, git_repository_free),
      common_dir_(std::move(common_dir)),
      git_(std::move(git)) {}

Result<Objects> Objects::open(const Project& project, const Environment& env) {
  start_libgit2();
  const git::Checkout checkout = ORCR_TRY(git::checkout_of(project));
  git_repository* repository = nullptr;
  if (git_repository_open_bare(&repository, checkout.common_dir.c_str()) < 0) {
    return environment_error("unsupported_repository",
                             fmt::format("cannot work in {}: {}", project.root, last_libgit2_error()));
  }
  // Otherwise a diff would read attributes from the user's index, which may be split or sparse.
  Owned<git_index, git_index_free> empty;
  git_index_new(empty.out());
  git_repository_set_index(repository, empty);
  return Objects(repository, checkout.common_dir, Git(project.root, env));
}

std::string Objects::setting(const char* key) const {
  Owned<git_config, git_config_free> config;
  const char* value = nullptr;
  const bool found = git_repository_config_snapshot(config.out(), repository_.get()) == 0 &&
                     git_config_get_string(&value, config, key) == 0;
  return found ? value : "";
}

std::optional<std::string> Objects::resolve(const std::string& ref) const {
  git_oid id;
  if (git_reference_name_to_id(&id, repository_.get(), ref.c_str()) < 0) return std::nullopt;
  return to_hex(&id);
}

std::optional<std::string> Objects::head_of(const Path& git_dir) const {
  const std::string head = line_in(git_dir / "HEAD");
  if (head.starts_with("ref: ")) return resolve(head.substr(5));
  return head.empty() ? std::nullopt : std::optional(head);
}

Strings Objects::refs_matching(const std::string& glob) const {
  Strings refs;
  const auto add = [](const char* name, void* list) {
    static_cast<Strings*>(list)->emplace_back(name);
    return 0;
  };
  git_reference_foreach_glob(repository_.get(), glob.c_str(), add, &refs);
  return refs;
}

Status Objects::set_ref(const std::string& ref, const std::string& commit) const {
  const git_oid id = to_oid(commit);
  break_if_stale(common_dir_ / (ref + ".lock"));
  const std::lock_guard guard(ref_lock());
  Owned<git_reference, git_reference_free> made;
  return checked(git_reference_create(made.out(), repository_.get(), ref.c_str(), &id, 1, "orcr"),
                 "write " + ref);
}

Status Objects::drop_ref(const std::string& ref) const {
  break_if_stale(common_dir_ / (ref + ".lock"));
  const std::lock_guard guard(ref_lock());
  if (!resolve(ref)) return {};
  return checked(git_reference_remove(repository_.get(), ref.c_str()), "remove " + ref);
}

Result<Commit> Objects::commit(const std::string& id) const {
  const git_oid oid = to_oid(id);
  Owned<git_commit, git_commit_free> found;
  ORCR_CHECK(checked(git_commit_lookup(found.out(), repository_.get(), &oid), "read commit " + id));
  Commit commit{to_hex(git_commit_tree_id(found)), {}};
  for (unsigned index = 0; index < git_commit_parentcount(found); ++index) {
    commit.parents.push_back(to_hex(git_commit_parent_id(found, index)));
  }
  return commit;
}

std::optional<std::string> Objects::merge_base(const std::string& one, const std::string& other) const {
  if (one == other) return one;
  if (os::exists(common_dir_ / "shallow")) {  // libgit2 would walk off the end of the history.
    const auto base = git_.line({"merge-base", one, other});
    return base ? std::optional(*base) : std::nullopt;
  }
  const git_oid first = to_oid(one);
  const git_oid second = to_oid(other);
  git_oid base;
  if (git_merge_base(&base, repository_.get(), &first, &second) < 0) return std::nullopt;
  return to_hex(&base);
}

bool Objects::reaches(const std::string& tip, const std::string& commit) const {
  return merge_base(tip, commit) == commit;
}

Result<std::string> Objects::write_commit(const std::string& tree, const std::string& parent,
                                          const std::string& message, const GitSetup& setup) const {
  const OwnedSignature author = ORCR_TRY(signature_of(setup.author));
  const OwnedSignature committer = ORCR_TRY(signature_of(setup.committer));
  const git_oid tree_id = to_oid(tree);
  const git_oid parent_id = to_oid(parent);
  const git_oid* parents = &parent_id;
  git_oid id;
  ORCR_CHECK(checked(git_commit_create_from_ids(&id, repository_.get(), nullptr, author, committer, nullptr,
                                                message.c_str(), &tree_id, 1, &parents),
                     "write a commit"));
  return to_hex(&id);
}

bool Objects::holds(const std::string& commit, const std::string& path) const {
  return entry_at(repository_.get(), commit, path) != nullptr;
}

std::optional<std::string> Objects::file(const std::string& commit, const std::string& path) const {
  const OwnedEntry entry = entry_at(repository_.get(), commit, path);
  Owned<git_blob, git_blob_free> blob;
  if (entry == nullptr || git_blob_lookup(blob.out(), repository_.get(), git_tree_entry_id(entry)) < 0) {
    return std::nullopt;
  }
  return std::string(static_cast<const char*>(git_blob_rawcontent(blob)), git_blob_rawsize(blob));
}

bool Objects::accounts_for(const std::string& commit, const Path& top, const Strings& spared) const {
  const auto tree = tree_of(repository_.get(), commit);
  return tree && names_all(repository_.get(), *tree, top, "", spared);
}

Result<std::vector<ChangedFile>> Objects::changed(const std::string& from, const std::string& to) const {
  const OwnedTree old_tree = ORCR_TRY(tree_of(repository_.get(), from));
  const OwnedTree new_tree = ORCR_TRY(tree_of(repository_.get(), to));
  std::vector<ChangedFile> changes;
  ORCR_CHECK(compare_trees(repository_.get(), old_tree, new_tree, "", changes));
  return changes;
}

std::optional<std::string> Objects::overlay(const std::string& base, const std::string& head,
                                            const std::string& onto) const {
  const auto files = changed(base, head);
  const auto before = tree_of(repository_.get(), base);
  const auto after = tree_of(repository_.get(), head);
  const auto target = tree_of(repository_.get(), onto);
  if (!files || !before || !after || !target) return std::nullopt;
  std::vector<git_tree_update> updates;
  for (const ChangedFile& file : *files) {
    if (file.removed || !same_entry(entry_in(*before, file.path), entry_in(*target, file.path)))
      return std::nullopt;
    for (Path folder = Path(file.path).parent_path(); !folder.empty(); folder = folder.parent_path()) {
      const OwnedEntry there = entry_in(*target, folder);
      if (there != nullptr ? !is_folder(there) : entry_in(*before, folder) != nullptr) return std::nullopt;
    }
    const OwnedEntry entry = entry_in(*after, file.path);
    updates.push_back({GIT_TREE_UPDATE_UPSERT, *git_tree_entry_id(entry), git_tree_entry_filemode(entry),
                       file.path.c_str()});
  }
  git_oid tree;
  if (git_tree_create_updated(&tree, repository_.get(), *target, updates.size(), updates.data()) < 0)
    return std::nullopt;
  return to_hex(&tree);
}

Result<Patch> Objects::patch(const std::string& from, const std::string& to, const Strings& paths,
                             size_t limit) const {
  std::vector<ChangedFile> files = ORCR_TRY(changed(from, to));
  std::vector<char*> chosen;
  for (ChangedFile& file : files) {
    if (paths.empty() || is_beneath_any(paths, file.path)) chosen.push_back(file.path.data());
  }
  if (chosen.empty()) return Patch{};

  git_diff_options options;
  git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
  options.flags = GIT_DIFF_DISABLE_PATHSPEC_MATCH;
  options.pathspec = {chosen.data(), chosen.size()};
  const OwnedTree old_tree = ORCR_TRY(tree_of(repository_.get(), from));
  const OwnedTree new_tree = ORCR_TRY(tree_of(repository_.get(), to));
  Owned<git_diff, git_diff_free> diff;
  ORCR_CHECK(checked(git_diff_tree_to_tree(diff.out(), repository_.get(), old_tree, new_tree, &options),
                     "compare two commits"));
  ORCR_CHECK(checked(git_diff_find_similar(diff, nullptr), "look for renames"));

  Patch patch;
  for (size_t index = 0; index < git_diff_num_deltas(diff) && patch.diff.size() <= limit; ++index) {
    Owned<git_patch, git_patch_free> one;
    ORCR_CHECK(checked(git_patch_from_diff(one.out(), diff, index), "make a patch"));
    git_buf text{};
    if (one != nullptr && git_patch_to_buf(&text, one) == 0) patch.diff.append(text.ptr, text.size);
    git_buf_dispose(&text);
  }
  patch.cut_short = patch.diff.size() > limit;
  patch.diff.resize(orcr::head_of(patch.diff, limit).size());
  return patch;
}

std::string digest(std::string_view bytes) {
  start_libgit2();
  git_oid id;
  git_odb_hash(&id, bytes.data(), bytes.size(), GIT_OBJECT_BLOB);
  return to_hex(&id);
}

bool is_branch_name(const std::string& name) {
  start_libgit2();
  int valid = 0;
  return git_branch_name_is_valid(&valid, name.c_str()) == 0 && valid != 0;
}

}  // namespace orcr::repo
