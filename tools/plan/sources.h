// Finding and reading the three sources.
#pragma once

#include "common/wire/node.h"
#include "tools/plan/item.h"

namespace orcr::plan_tool {

inline constexpr const char* kIssuesFile = ".ctx/git/issues/open.json";

struct IssueChoice {
  std::optional<std::string> label;
  bool all = false;
};

Result<Gathered> gather(const Path& root, const IssueChoice& choice);
// Replaces the issues file, only if gh gives a whole new one.
Status sync_issues(const Path& root);

// `name` is the file's path from the root.
struct SourceFile {
  std::string name;
  std::string text;

  [[nodiscard]] Error unreadable(const std::string& problem) const {
    return invalid_request("bad_source", name + ": " + problem + "; correct the file, or move it away")
        .with("file", name);
  }
};

// A file's notes go with each of its items.
Status add_notes(const SourceFile& file, const std::string& notes, std::span<Item> items);

Status read_plan(const SourceFile& file, Gathered& found);
Status read_markdown_handoff(const SourceFile& file, Gathered& found);
Status read_structured_handoff(const SourceFile& file, Gathered& found);
Status read_issues(const SourceFile& file, const IssueChoice& choice, Gathered& found);

// From "crate: NAME — text (#12)".
Item item_from_text(Source source, std::string source_id, std::string_view text);
void add_paragraph(std::string& text, std::string_view paragraph);

// The issues that follow any of these phrases, as in "depends on #1, #2 and #3".
std::vector<int64_t> issues_after(std::string_view text, std::initializer_list<std::string_view> phrases);

// YAML as the JSON that it stands for, with keys in lower case and every scalar as text.
Result<wire::Document> read_yaml(const SourceFile& file);

}  // namespace orcr::plan_tool
