#include "services/repo/objects.h"

#include <fmt/format.h>
#include <git2/sys/commit.h>
#include <git2/sys/repository.h>
#include <unistd.h>

#include <mutex>

#include "common/git/project.h"
#include "services/repo/libgit2.h"
#include "services/repo/locks.h"

namespace orcr::repo {
namespace {

using OwnedSignature = Owned<git_signature, git_signature_free>;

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
  static std::mutex lock;  // libgit2 fails on a locked ref, where git would wait.
  const std::lock_guard guard(lock);
  Owned<git_reference, git_reference_free> made;
  return checked(git_reference_create(made.out(), repository_.get(), ref.c_str(), &id, 1, "orcr"),
                 "write " + ref);
}

// Not through libgit2, which rewrites packed-refs from what it read before it had the lock: beside a `git
// gc`, that loses other refs. A ref that is packed, or may be being packed, is left to git.
Status Objects::drop_ref(const std::string& ref) const {
  break_if_stale(common_dir_ / (ref + ".lock"));
  if (!resolve(ref)) return {};
  for (const Path& file : {common_dir_ / ref, common_dir_ / "logs" / ref}) unlink(file.c_str());
  if (!os::exists(common_dir_ / "packed-refs.lock") && !resolve(ref)) return {};
  const auto deleted = git_({"update-ref", "-d", ref});
  return deleted || !resolve(ref) ? Status() : deleted.error();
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
