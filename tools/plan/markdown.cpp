// Plans, and handoffs in Markdown.
#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>

#include <algorithm>

#include "common/protocol/acceptance.h"
#include "tools/plan/sources.h"

namespace orcr::plan_tool {
namespace {

using Block = cmark_node*;
using Tree = std::unique_ptr<cmark_node, decltype(&cmark_node_free)>;

Tree parse_markdown(const std::string& text) {
  cmark_gfm_core_extensions_ensure_registered();
  const std::unique_ptr<cmark_parser, decltype(&cmark_parser_free)> parser(
      cmark_parser_new(CMARK_OPT_VALIDATE_UTF8), cmark_parser_free);
  cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension("table"));
  cmark_parser_feed(parser.get(), text.data(), text.size());
  return {cmark_parser_finish(parser.get()), cmark_node_free};
}

bool is_a(Block block, std::string_view type) {
  return block != nullptr && cmark_node_get_type_string(block) == type;
}

std::vector<Block> children_of(Block block) {
  std::vector<Block> children;
  for (Block child = cmark_node_first_child(block); child != nullptr; child = cmark_node_next(child))
    children.push_back(child);
  return children;
}

// Its words on one line, without emphasis; or, of a block of code, that code.
std::string words_of(Block block) {
  std::string words;
  const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> walk(cmark_iter_new(block), cmark_iter_free);
  while (cmark_iter_next(walk.get()) != CMARK_EVENT_DONE) {
    Block node = cmark_iter_get_node(walk.get());
    const char* literal = cmark_node_get_literal(node);
    if (is_a(node, "softbreak") || is_a(node, "linebreak") || is_a(node, "table_cell") ||
        is_a(node, "paragraph"))
      words += words.ends_with(' ') ? "" : " ";
    if (literal != nullptr) words += is_a(node, "code") ? "`" + std::string(literal) + "`" : literal;
  }
  return std::string(trim(words));
}

enum class Box : uint8_t { none, open, ticked };

// Takes the box out of the text: its first word, or in a table's row any.
Box take_box(std::string& text, bool anywhere) {
  for (const auto& [mark, box] : {std::pair("[ ]", Box::open),
                                  {"[]", Box::open},
                                  {"☐", Box::open},
                                  {"[x]", Box::ticked},
                                  {"[X]", Box::ticked},
                                  {"☑", Box::ticked}}) {
    const size_t at = (" " + text).find(" " + std::string(mark));
    if (at == std::string::npos || (at > 0 && !anywhere)) continue;
    text = trim(text.erase(at, std::string_view(mark).size() + (at > 0 ? 1 : 0)));
    return box;
  }
  return Box::none;
}

std::optional<int64_t> phase_number(const std::string& heading) {
  const std::string lower = lowercase(heading);
  for (const std::string_view word :
       {"phase", "fase", "etapa", "étape", "Étape", "фаза", "Фаза", "阶段", "フェーズ"}) {
    const size_t at = lower.find(word);
    const size_t digits = at == std::string::npos ? at : lower.find_first_not_of(" #:", at + word.size());
    if (digits == std::string::npos) continue;
    if (const auto number =
            parse_integer(lower.substr(digits, lower.find_first_not_of("0123456789", digits) - digits)))
      return number;
  }
  return std::nullopt;
}

class MarkdownReader {
 public:
  MarkdownReader(const SourceFile& file, Source source, Gathered& found)
      : file_(file), source_(source), found_(found), first_(found.items.size()) {}

  Status read() {
    const Tree tree = parse_markdown(file_.text);
    for (Block block : children_of(tree.get())) {
      if (is_a(block, "heading")) {
        enter(block);
      } else if (section().role == Role::notes) {
        add_paragraph(notes_, words_of(block));
      } else {
        visit(block, std::nullopt, 0);
      }
    }
    if (too_deep_)
      return file_.unreadable("line " + std::to_string(*too_deep_) + ": lists are nested over 64 deep");
    ORCR_CHECK(order_phases());
    ORCR_CHECK(add_notes(file_, notes_, std::span(found_.items).subspan(first_)));
    const auto warn = [&](const Strings& lines, const char* why) {
      if (!lines.empty())
        found_.warnings.push_back(file_.name + ": " + why + ": line " +
                                  std::string(head_of(join(lines, ", "), 200)));
    };
    warn(in_code_, "boxes within code are not tasks");
    warn(passed_over_, source_ == Source::plan ? "list items without a box are not tasks"
                                               : "lists outside Next and Blocked are not tasks");
    return {};
  }

 private:
  enum class Role : uint8_t { other, next, blocked, notes };
  struct Section {
    int level = 0;
    Role role = Role::other;
    std::optional<int64_t> phase;
  };

  [[nodiscard]] Section section() const { return sections_.empty() ? Section{} : sections_.back(); }

  // A heading keeps what those above it said, unless it says otherwise.
  void enter(Block heading) {
    const int level = cmark_node_get_heading_level(heading);
    while (section().level >= level) sections_.pop_back();
    Section entered = section();
    entered.level = level;
    const std::string words = words_of(heading);
    if (const auto phase = phase_number(words)) entered.phase = phase;
    for (const auto& [word, role] :
         {std::pair("note", Role::notes), {"next", Role::next}, {"block", Role::blocked}}) {
      if (source_ == Source::handoff && contains(" " + lowercase(words), " " + std::string(word)))
        entered.role = role;
    }
    sections_.push_back(entered);
  }

  // `owner` is the item that this block is part of.
  void visit(Block block, std::optional<size_t> owner, int depth) {
    const std::string line = std::to_string(cmark_node_get_start_line(block));
    if (depth > 128) {
      too_deep_ = cmark_node_get_start_line(block);
    } else if (is_a(block, "item") || is_a(block, "table_row")) {
      visit_entry(block, line, owner, depth);
    } else if (is_a(block, "list") || is_a(block, "table") || is_a(block, "block_quote")) {
      for (Block child : children_of(block)) visit(child, owner, depth + 1);
    } else {
      const std::string words = words_of(block);
      if (!is_a(block, "paragraph") && contains(words, "[ ]")) in_code_.push_back(line);
      if (owner) add_detail(*owner, words);
    }
  }

  void visit_entry(Block entry, const std::string& line, std::optional<size_t> owner, int depth) {
    const bool is_row = is_a(entry, "table_row");
    std::vector<Block> rest = is_row ? std::vector<Block>() : children_of(entry);
    std::string text = is_row ? words_of(entry) : "";
    if (!rest.empty() && !is_a(rest.front(), "list")) {
      text = words_of(rest.front());
      rest.erase(rest.begin());
    }
    const Box box = take_box(text, is_row);
    const bool is_listed = section().role != Role::other && !owner && depth <= 1 && lowercase(text) != "none";
    if (!text.empty() && (box == Box::open || (box == Box::none && is_listed))) {
      const size_t added = add_item(text, line);
      if (owner) found_.items[*owner].after.push_back(found_.items[added].source_id);
      owner = added;
    } else if (box == Box::none && owner) {
      add_detail(*owner, text);
    } else if (box == Box::none && !is_row && depth <= 1) {
      passed_over_.push_back(line);
    }
    for (Block child : rest) visit(child, owner, depth + 1);
  }

  size_t add_item(const std::string& text, const std::string& line) {
    Item& item = found_.items.emplace_back(item_from_text(source_, file_.name + ":" + line, text));
    if (item.title.empty()) item.title = text;
    if (section().role == Role::blocked) item.blocked = std::string(kBlockedBySource) + item.title;
    if (const auto phase = section().phase) phases_[*phase].push_back(found_.items.size() - 1);
    return found_.items.size() - 1;
  }

  void add_detail(size_t owner, const std::string& words) {
    const Acceptance keys = parse_acceptance(words);
    if (keys.tests.size() + keys.commands.size() + keys.asserts.size() + keys.reads.size() == 0)
      return add_paragraph(found_.items[owner].description, words);
    std::string& acceptance = found_.items[owner].acceptance;
    acceptance += (acceptance.empty() ? "" : "\n") + replace_all(words, "`", "");
  }

  Status order_phases() {
    constexpr size_t kMaxEdges = 1'000'000;
    size_t edges = 0;
    Strings earlier;
    for (const auto& [number, members] : phases_) {
      edges += members.size() * earlier.size();
      if (edges > kMaxEdges) {
        return file_.unreadable(
            "each task of a phase waits for all of the phase before, which comes to over " +
            std::to_string(kMaxEdges) + " dependencies");
      }
      Strings these;
      for (const size_t member : members) {
        std::ranges::copy(earlier, std::back_inserter(found_.items[member].after));
        these.push_back(found_.items[member].source_id);
      }
      earlier = std::move(these);
    }
    return {};
  }

  const SourceFile& file_;
  Source source_;
  Gathered& found_;
  size_t first_;
  std::vector<Section> sections_;
  std::map<int64_t, std::vector<size_t>> phases_;
  std::string notes_;
  Strings in_code_;
  Strings passed_over_;
  std::optional<int> too_deep_;
};

}  // namespace

Status read_plan(const SourceFile& file, Gathered& found) {
  return MarkdownReader(file, Source::plan, found).read();
}
Status read_markdown_handoff(const SourceFile& file, Gathered& found) {
  return MarkdownReader(file, Source::handoff, found).read();
}

}  // namespace orcr::plan_tool
