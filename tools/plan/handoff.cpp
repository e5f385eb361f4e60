// Handoffs in YAML or JSON.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>

#include "tools/plan/sources.h"

namespace orcr::plan_tool {
namespace {

// Aliases can make a small file stand for a vast or endless value.
wire::Raw packed(const YAML::Node& node, int depth, int64_t& budget) {
  constexpr int64_t kBytesEach = 32;
  budget -= kBytesEach + (node.IsScalar() ? std::ssize(node.Scalar()) : 0);
  if (budget < 0 || depth > 64) throw YAML::Exception(node.Mark(), "it is too large or too deep");
  if (node.IsScalar()) return wire::pack(node.Scalar());
  wire::Object map;
  std::vector<wire::Raw> list;
  for (const auto& entry : node) {
    if (node.IsSequence()) {
      list.push_back(packed(entry, depth + 1, budget));
      continue;
    }
    budget -= std::ssize(entry.first.Scalar());
    if (!map.emplace(lowercase(entry.first.Scalar()), packed(entry.second, depth + 1, budget)).second) {
      throw YAML::Exception(entry.first.Mark(), "the key " + entry.first.Scalar() + " comes twice");
    }
  }
  return node.IsMap() ? wire::pack(map) : node.IsSequence() ? wire::pack(list) : wire::Raw();
}

// At a stray comma, yaml-cpp 0.7 finds empty documents for ever.
class ProgressCheck final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::Exception(mark, "no value can start so");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
  }
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

std::vector<YAML::Node> documents_in(const std::string& text) {
  std::istringstream input(text);
  ProgressCheck check;
  for (YAML::Parser parser(input); parser.HandleNextDocument(check);) {
  }
  return YAML::LoadAll(text);
}

// A list of one may be written without the list.
std::vector<wire::Node> entries_of(wire::Node node) {
  return node.is_list() || node.is_null() ? node.items() : std::vector{node};
}

Strings texts_of(wire::Node node) {
  Strings texts;
  for (const wire::Node entry : entries_of(node))
    texts.push_back(entry.is_text() ? entry.string() : wire::to_json(entry.raw()));
  return texts;
}

std::optional<int> priority_of(std::string_view text) {
  constexpr std::array<std::string_view, 5> kWords = {"critical", "high", "medium", "low", "backlog"};
  const std::string word = lowercase(text);
  const auto number = parse_integer(word.starts_with('p') ? word.substr(1) : word)
                          .value_or(std::ranges::find(kWords, word) - kWords.begin());
  return number >= 0 && number <= 4 ? std::optional(static_cast<int>(number)) : std::nullopt;
}

void read_entry(wire::Node entry, const std::string& place, bool is_blocked, Gathered& found) {
  const std::string status = lowercase(entry["status"].text());
  if (status == "done" || status == "closed" || status.starts_with("complete")) return;
  std::string text = entry.string();
  for (const char* key : {"task", "title", "reason", "description"}) {
    if (text.empty()) text = entry[key].text();
  }
  if (text.empty() && entry.size() == 1 && entry.key(0) != "crate")
    text = std::string(entry.key(0)) + ": " + entry.item(0).string();  // - core: Add it
  Item item = item_from_text(Source::handoff, place, text);
  if (item.title.empty())
    return found.warnings.push_back(
        place + " is left out, as it has no task or title: " + wire::to_json(entry.raw()));

  for (const char* key : {"crate", "crates"})
    std::ranges::copy(texts_of(entry[key]), std::back_inserter(item.areas));
  const Strings files = texts_of(entry["files"]);
  item.priority = priority_of(entry["priority"].text());
  item.acceptance = entry["acceptance"].text();
  if (entry["description"].text() != text) add_paragraph(item.description, entry["description"].text());
  if (!files.empty()) add_paragraph(item.description, "Files: " + join(files, ", "));
  if (is_blocked || status == "blocked" || status == "parked") {
    item.blocked = std::string(kBlockedBySource) + (entry["reason"].is_text() ? entry["reason"].string()
                                                    : is_blocked              ? text
                                                                              : status);
  }
  found.items.push_back(std::move(item));
}

}  // namespace

Result<wire::Document> read_yaml(const SourceFile& file) {
  try {
    int64_t budget = int64_t{32} << 20;
    std::vector<wire::Raw> documents;
    for (const YAML::Node& document : documents_in(file.text))
      documents.push_back(packed(document, 0, budget));
    return wire::Document::from_msgpack(wire::pack(documents).bytes);
  } catch (const YAML::Exception& problem) {
    return file.unreadable("line " + std::to_string(problem.mark.line + 1) + ": " + problem.msg);
  }
}

Status read_structured_handoff(const SourceFile& file, Gathered& found) {
  // JSON is YAML once it is compact, but its own parser says best what is wrong with it.
  SourceFile yaml = file;
  if (lowercase(file.name).ends_with(".json")) {
    const auto json = wire::Document::from_json(file.text, wire::Document::Comments::allowed);
    if (!json) return file.unreadable(json.error().message);
    yaml.text = wire::to_json(json->raw());
  }
  const wire::Document documents = ORCR_TRY(read_yaml(yaml));
  std::map<std::string, int> counts;
  for (const wire::Node document : documents.items()) {
    const size_t first = found.items.size();
    for (const auto& [key, value] : document.members()) {
      const std::string list(key);
      if (list != "next" && list != "items" && list != "blocked") {
        if (list != "notes" && value.is_list())
          found.warnings.push_back(file.name + ": the list " + list +
                                   " is not read; only next, items and blocked are");
        continue;
      }
      for (const wire::Node entry : entries_of(value))
        read_entry(entry, file.name + ":" + list + "." + std::to_string(++counts[list]), list == "blocked",
                   found);
    }
    ORCR_CHECK(
        add_notes(file, join(texts_of(document["notes"]), "\n"), std::span(found.items).subspan(first)));
  }
  return {};
}

}  // namespace orcr::plan_tool
