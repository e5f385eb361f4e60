// The part of Objects that reads, compares and makes trees.
#include <algorithm>

#include "common/os/folder.h"
#include "services/repo/libgit2.h"
#include "services/repo/objects.h"
#include "services/repo/patterns.h"

namespace orcr::repo {
namespace {

using OwnedTree = Owned<git_tree, git_tree_free>;
using OwnedEntry = Owned<git_tree_entry, git_tree_entry_free>;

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

}  // namespace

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

}  // namespace orcr::repo
