#include "common/git/project.h"

#include <unistd.h>

#include "common/base/random.h"
#include "common/base/text.h"

namespace orcr::git {
namespace {

constexpr const char* kIdFile = "orcr-project";

// Where a file such as .git or commondir points, as gitrepository-layout(5) has it.
std::optional<Path> follow_pointer(const Path& file, std::string_view prefix) {
  const auto text = os::read_file(file, 65536);
  if (!text || !text->starts_with(prefix)) return std::nullopt;
  std::error_code missing;
  Path target = std::filesystem::canonical(
      file.parent_path() / trim(std::string_view(*text).substr(prefix.size())), missing);
  return missing ? std::nullopt : std::optional(std::move(target));
}

// A hard link fails if the file is there, so of two first commands one wins and both read its id.
Result<std::string> project_id(const Path& common_dir) {
  const Path file = common_dir / kIdFile;
  if (!os::exists(file)) {
    const std::string id = new_uuid();
    const Path draft = file.string() + "." + id;
    ORCR_CHECK(os::write_file(draft, id + "\n", os::Sync::yes));
    std::ignore = link(draft.c_str(), file.c_str());
    unlink(draft.c_str());
  }
  const std::string text = ORCR_TRY(os::read_file(file));
  const std::string_view id = trim(text);
  if (id.size() != new_uuid().size() || id.find_first_not_of("0123456789abcdef-") != std::string_view::npos) {
    return environment_error(
        "config_invalid",
        file.string() +
            " no longer holds this project's id; restore it, or delete it to start a new project");
  }
  return std::string(id);
}

}  // namespace

std::optional<Checkout> find_checkout(const Path& folder) {
  std::error_code error;
  for (Path top = std::filesystem::canonical(folder, error); !top.empty(); top = top.parent_path()) {
    const Path dot_git = top / ".git";
    const auto git_dir = os::exists(dot_git / "HEAD") ? dot_git : follow_pointer(dot_git, "gitdir:");
    if (git_dir)
      return Checkout{top, *git_dir, follow_pointer(*git_dir / "commondir", "").value_or(*git_dir)};
    if (!top.has_relative_path()) break;
  }
  return std::nullopt;
}

Result<Project> project_at(const Path& folder) {
  const auto checkout = find_checkout(folder);
  if (!checkout) {
    return environment_error("no_repository",
                             "this folder is in no git repository; change to one, or run: git init");
  }
  std::string id = ORCR_TRY(project_id(checkout->common_dir));
  const bool linked = checkout->git_dir != checkout->common_dir && checkout->common_dir.filename() == ".git";
  return Project{std::move(id), linked ? checkout->common_dir.parent_path() : checkout->top};
}

Result<Checkout> checkout_of(const Project& project) {
  auto checkout = find_checkout(project.root);
  if (checkout && trim(os::read_file(checkout->common_dir / kIdFile).value_or("")) == project.id)
    return std::move(*checkout);
  return not_found("the repository is no longer at " + project.root +
                   "; put it back, or run `orcr swarm resume` where it is now")
      .with("outage", "repository");
}

Result<Project> current_project() { return project_at("."); }

}  // namespace orcr::git
