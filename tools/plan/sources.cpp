#include "tools/plan/sources.h"

#include <algorithm>
#include <functional>

#include "common/os/process.h"

namespace orcr::plan_tool {
namespace {

constexpr size_t kMaxIssuesBytes = size_t{256} << 20;
constexpr size_t kMaxProseBytes = size_t{2}
                                  << 20;  // Parsed, Markdown and YAML can take 200 times their size.
constexpr size_t kMaxItems = 50'000;
constexpr size_t kMaxRepeatedBytes = size_t{64} << 20;
constexpr size_t kMaxTitleBytes = 200;

// In any letter case.
Strings files_in(const Path& root, const Path& folder,
                 const std::function<bool(const std::string& lower_name)>& is_wanted) {
  Strings names;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(root / folder, missing)) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file(missing) && is_wanted(lowercase(name))) names.push_back(folder / name);
  }
  std::ranges::sort(names);
  return names;
}

Strings handoff_files(const Path& root) {
  const auto is_handoff = [](const std::string& name) {
    return name.starts_with("handoff.") && !name.ends_with('~');
  };
  Strings names = files_in(root, "", is_handoff);
  std::ranges::copy(files_in(root, ".ctx", is_handoff), std::back_inserter(names));
  return names;
}

Strings plan_files(const Path& root) {
  Strings names;
  const auto add = [&](const Path& folder, const auto& is_wanted) {
    for (std::string& name : files_in(root, folder, is_wanted)) {
      if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
    }
  };
  add("", [](const std::string& name) { return name == "plan.md"; });
  add("", [](const std::string& name) { return name == "implementation.md"; });
  add(".ctx", [](const std::string& name) { return name == "plan.md"; });
  add("", [](const std::string& name) {
    return contains(replace_all(name, "explan", ""), "plan") && name.ends_with(".md");
  });
  return names;
}

Status read_source(const Path& root, const std::string& name, Gathered& found,
                   const std::function<Status(const SourceFile&)>& read) {
  SourceFile file{name};
  const size_t limit = name == kIssuesFile ? kMaxIssuesBytes : kMaxProseBytes;
  if (std::cmp_greater(os::size_of(root / name), limit))
    return file.unreadable("it is over the limit of " + std::to_string(limit >> 20) + " MiB");
  file.text = ORCR_TRY(os::read_file(root / name, limit));
  if (contains(file.text, std::string_view("\0", 1))) return file.unreadable("line 1: it is not UTF-8 text");
  // Text from a web page has no-break spaces, after which a list's marker would be none.
  file.text = replace_all(std::string(without_bom(file.text)), "\xC2\xA0", " ");
  const size_t before = found.items.size();
  if (!trim(file.text).empty()) ORCR_CHECK(read(file));
  if (found.items.size() > kMaxItems)
    return file.unreadable("a plan has at most " + std::to_string(kMaxItems) + " tasks");
  if (found.items.size() == before) found.warnings.push_back(name + " yields no task");
  return {};
}

Status read_handoff(const SourceFile& file, Gathered& found) {
  const std::string kind = lowercase(Path(file.name).extension().string());
  return kind == ".yaml" || kind == ".yml" || kind == ".json" ? read_structured_handoff(file, found)
                                                              : read_markdown_handoff(file, found);
}

}  // namespace

Status add_notes(const SourceFile& file, const std::string& notes, std::span<Item> items) {
  if (notes.size() * items.size() > kMaxRepeatedBytes)
    return file.unreadable("its notes go with every task, which comes to over 64 MiB");
  for (Item& item : items) item.context = notes.empty() ? "" : "Notes from " + file.name + ": " + notes;
  return {};
}

void add_paragraph(std::string& text, std::string_view paragraph) {
  constexpr size_t kRepeatsSoughtIn = size_t{16} << 10;
  if (trim(paragraph).empty() ||
      contains(tail_of(text, kRepeatsSoughtIn + paragraph.size()), trim(paragraph)))
    return;
  text.append(text.empty() ? "" : "\n\n").append(trim(paragraph));
}

std::vector<int64_t> issues_after(std::string_view text, std::initializer_list<std::string_view> phrases) {
  std::vector<int64_t> numbers;
  const std::string lower = contains(text, "#") ? lowercase(text) : "";
  for (const std::string_view phrase : phrases) {
    for (size_t at = lower.find(phrase); at != std::string::npos; at = lower.find(phrase, at)) {
      at += phrase.size();
      while ((at = lower.find_first_not_of(" \t:*,&", at)) != std::string::npos) {
        if (lower.compare(at, 5, "and #") == 0) at += 4;
        const size_t end = std::min(lower.find_first_not_of("0123456789", at + 1), lower.size());
        const auto number = lower[at] == '#'
                                ? parse_integer(std::string_view(lower).substr(at + 1, end - at - 1))
                                : std::nullopt;
        if (!number) break;
        numbers.push_back(*number);
        at = end;
      }
    }
  }
  return numbers;
}

Item item_from_text(Source source, std::string source_id, std::string_view text) {
  Item item{.source = source, .source_id = std::move(source_id)};
  text = trim(text);
  if (lowercase(text.substr(0, 6)) == "crate:") {
    text = trim(text.substr(6));
    while (!text.empty()) {
      const std::string_view word = text.substr(0, text.find_first_of(" \t\n"));
      item.areas.push_back(
          replace_all(std::string(word.substr(0, word.find_last_not_of(",:") + 1)), "`", ""));
      text = trim(text.substr(word.size()));
      if (!word.ends_with(',')) break;
    }
    for (const std::string_view dash : {"—", "–", "--", "-", ":"}) {
      if (text.starts_with(dash)) text = trim(text.substr(dash.size()));
    }
  }
  item.title = trim(head_of(text.substr(0, text.find('\n')), kMaxTitleBytes));
  if (item.title.size() < text.size()) item.description = text;
  if (const auto same = issues_after(text, {"(", "fixes", "closes", "resolves"}); same.size() == 1)
    item.issue = same.front();
  for (const int64_t number : issues_after(text, {"depends on", "blocked by"}))
    item.after.push_back("#" + std::to_string(number));
  return item;
}

Result<Gathered> gather(const Path& root, const IssueChoice& choice) {
  Gathered found;
  const Strings handoffs = handoff_files(root);
  for (const std::string& name : handoffs)
    ORCR_CHECK(
        read_source(root, name, found, [&](const SourceFile& file) { return read_handoff(file, found); }));

  const Strings plans = plan_files(root);
  for (const std::string& name : plans) {
    if (name != plans.front()) {
      found.warnings.push_back(name + " is not read, as the plan is " + plans.front());
      continue;
    }
    ORCR_CHECK(
        read_source(root, name, found, [&](const SourceFile& file) { return read_plan(file, found); }));
  }

  if (os::exists(root / kIssuesFile)) {
    ORCR_CHECK(read_source(root, kIssuesFile, found,
                           [&](const SourceFile& file) { return read_issues(file, choice, found); }));
  } else if (handoffs.empty() && plans.empty()) {
    found.warnings.emplace_back(
        "there is no HANDOFF file, PLAN.md or list of issues here; write one, or give --sync or --goal");
  }
  return found;
}

Status sync_issues(const Path& root) {
  // gh lists 30 unless it is told a limit, and has no word for "all".
  const auto gh = os::run({.argv = {"gh", "issue", "list", "--state", "open", "--limit", "1000000", "--json",
                                    "number,title,body,labels,assignees"},
                           .cwd = root});
  if (!gh)
    return environment_error("gh_missing", "--sync needs GitHub's gh; install it, or leave out --sync");
  constexpr int kLoggedOut = 4;  // gh help exit-codes
  if (gh->exit.code == kLoggedOut)
    return environment_error("gh_logged_out", "gh is not logged in; run: gh auth login");
  const auto issues = wire::Document::from_json(gh->out);
  if (!gh->exit.ok() || !issues || !issues->is_list()) {
    return environment_error("gh_failed",
                             "gh gave no list of issues: " + std::string(trim(tail_of(gh->err, 1000))) +
                                 "; mend that, or leave out --sync");
  }
  ORCR_CHECK(os::make_directories((root / kIssuesFile).parent_path()));
  return os::write_file(root / kIssuesFile, gh->out);
}

}  // namespace orcr::plan_tool
