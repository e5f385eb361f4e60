#include "services/repo/change.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/wire/node.h"
#include "services/repo/patterns.h"
#include "services/repo/target.h"
#include "services/repo/task_branch.h"

namespace orcr::repo {
namespace {

constexpr size_t kMaxRedCandidates = 8;
constexpr size_t kMaxCommitsWalked = 500;
constexpr size_t kMaxScripts = 100;
constexpr size_t kMaxNamedFiles = 50;
constexpr size_t kMaxBlockedBytes = 4000;

// Those that the commands run, and those that shell scripts among them run in turn.
std::set<std::string> scripts_in(const Objects& objects, const std::string& commit, const Strings& commands) {
  std::set<std::string> scripts;
  Strings pending;
  for (const std::string& command : commands)
    std::ranges::move(scripts_run_by(command), std::back_inserter(pending));
  while (!pending.empty() && scripts.size() < kMaxScripts) {
    const Path script = std::move(pending.back());
    pending.pop_back();
    if (!scripts.insert(script).second) continue;
    const std::string text = objects.file(commit, script).value_or("");
    const std::string_view shebang = trim(std::string_view(text).substr(0, text.find('\n')));
    if (script.extension() != ".sh" && !(shebang.starts_with("#!") && contains(shebang, "sh"))) continue;
    for (const std::string& inner : scripts_run_by(text)) {
      for (const Path& path : {Path(inner), (script.parent_path() / inner).lexically_normal()}) {
        if (objects.holds(commit, path)) pending.push_back(path);
      }
    }
  }
  return scripts;
}

// A pattern such as "package.json#scripts" protects one key of a JSON file.
bool violates(const Objects& objects, const Change& change, std::string_view pattern,
              const std::string& path) {
  const size_t mark = pattern.find('#');
  if (!matches_anywhere(pattern.substr(0, mark), path)) return false;
  if (mark == std::string_view::npos) return true;
  const auto value_in = [&](const std::string& commit) {
    const auto document = wire::Document::from_json(objects.file(commit, path).value_or("{}"));
    return document ? wire::to_json((*document)[pattern.substr(mark + 1)].raw()) : "unreadable in " + commit;
  };
  return value_in(change.base) != value_in(change.head);
}

Strings protected_files(const Objects& objects, const RepoCollect& request, const Change& change,
                        const std::vector<ChangedFile>& files) {
  const std::set<std::string> scripts = scripts_in(objects, change.base, request.commands);
  const std::string hooks = Path(request.site.git.hooks_folder).lexically_relative(request.site.project.root);
  Strings touched;
  for (const ChangedFile& file : files) {
    const auto protects = [&](const std::string& pattern) {
      return violates(objects, change, pattern, file.path);
    };
    if (scripts.contains(file.path) || is_beneath(hooks, file.path) ||
        std::ranges::any_of(request.protect, protects)) {
      touched.push_back(file.path);
    }
    if (touched.size() == kMaxNamedFiles) break;
  }
  return touched;
}

// Only the markers of a merge that orcr began, which name a commit in full.
bool has_conflict_markers(std::string_view text) {
  constexpr std::string_view kMarker = ">>>>>>> ";
  return std::ranges::any_of(lines_of(text), [&](std::string_view line) {
    const size_t end = std::min(line.find_first_not_of("0123456789abcdef", kMarker.size()), line.size());
    return line.starts_with(kMarker) && end == kMarker.size() + 40;
  });
}

std::optional<std::string> fault_in(const Objects& objects, const Site& site, const Change& change,
                                    const std::vector<ChangedFile>& files, bool merged) {
  for (const ChangedFile& file : files) {
    if (file.added &&
        (is_beneath_any(site.recipe.copy, file.path) || is_beneath_any(site.recipe.cache, file.path))) {
      return fmt::format(
          "The change adds {}, which is a local file or build output and must never be committed. "
          "Take it out of git.",
          file.path);
    }
    if (merged && has_conflict_markers(objects.file(change.head, file.path).value_or(""))) {
      return fmt::format("{} still has conflict markers. Resolve them, keeping both sides' intent.",
                         file.path);
    }
  }
  return std::nullopt;
}

struct History {
  Strings commits;  // Newest first, without the head.
  bool merged = false;
};

Result<History> history_of(const Objects& objects, const Change& change) {
  History history;
  for (std::string id = change.head; id != change.base && history.commits.size() < kMaxCommitsWalked;) {
    if (history.merged && objects.reaches(change.base, id)) break;
    if (id != change.head) history.commits.push_back(id);
    const Commit commit = ORCR_TRY(objects.commit(id));
    if (commit.parents.empty()) break;
    history.merged = history.merged || commit.parents.size() > 1;
    id = commit.parents.front();
  }
  return history;
}

std::optional<std::string> blocked_note(const Objects& objects, const Site& site, const Worktree& worktree) {
  const Path file = worktree.path / kBlockedFile;
  if (std::error_code none; !std::filesystem::is_regular_file(file, none)) return std::nullopt;
  const auto head = objects.head_of(mend(worktree, site).value_or("")).value_or("");
  const auto committed = objects.file(base_of(objects, site, head).value_or(""), kBlockedFile);
  const auto text = os::read_range(file, 0, committed.value_or("").size() + kMaxBlockedBytes + 4);
  if (!text || *text == committed) return std::nullopt;
  const std::string_view note = trim(head_of(*text, kMaxBlockedBytes));
  return note.empty() ? "the worker wrote an empty BLOCKED.md" : std::string(note);
}

}  // namespace

Result<Change> collect(const RepoCollect& request, const Worktree& worktree) {
  const Site& site = request.site;
  const Objects objects = ORCR_TRY(Objects::open(site.project, site.env));
  Change change;
  change.blocked = blocked_note(objects, site, worktree);
  if (change.blocked) return change;
  if (const Status committed = commit_leftovers(worktree, site, request.message, Hooks::run); !committed) {
    if (committed.error().detail("cause") != "commit_refused") return committed.error();
    change.fault = committed.error().message;
    return change;
  }

  const std::string tip = ORCR_TRY(tip_of(objects, site));
  change.head = objects.head_of(worktree.git_dir().value_or("")).value_or("");
  change.base = ORCR_TRY(base_of(objects, site, change.head));
  change.ground = objects.reaches(tip, change.base) ? change.base : tip;
  const std::vector<ChangedFile> files = ORCR_TRY(objects.changed(change.base, change.head));
  const History history = ORCR_TRY(history_of(objects, change));
  change.files = static_cast<int>(files.size());
  change.fault = fault_in(objects, site, change, files, history.merged);
  change.protected_ = protected_files(objects, request, change, files);
  for (const std::string& commit : history.commits) {
    const auto held = [&](const std::string& path) {
      return objects.holds(commit, Path(path).lexically_normal());
    };
    if (change.earlier.size() < kMaxRedCandidates && std::ranges::all_of(request.test_files, held)) {
      change.earlier.insert(change.earlier.begin(), commit);
    }
  }
  return change;
}

}  // namespace orcr::repo
