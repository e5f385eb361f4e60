#include "tools/top/layout.h"

#include <algorithm>

#include "tools/top/bars.h"
#include "tools/top/panel.h"

namespace orcr::top {
namespace {

using Lines = std::vector<Line>;

constexpr int kSideBySideFrom = 110;  // Columns.
constexpr int kPanelFrom = 12;        // Rows between the header and the footer.

void append(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

Line rule(const std::string& title, const std::string& aside, int width) {
  const int room = std::max(0, width - width_of(aside) - 6);
  const std::string name = title.empty() ? "" : " " + fitted(title, std::min(room, width_of(title))) + " ";
  return {{"─", Tone::faint},
          {name, Tone::strong},
          {repeated("─", width - 2 - width_of(name) - width_of(aside)) + aside + "─", Tone::faint}};
}

Line heading_line(const std::string& name, Tone tone, int width) {
  return {{" " + name + " ", tone}, {repeated("╌", width - width_of(name) - 3), Tone::faint}};
}

// The two pages' lists have the same columns. Those that do not fit go, from the provider on.
class ListColumns {
 public:
  ListColumns(std::span<const Row> rows, View& view, int width) : page_(view.page), width_(width) {
    who_ = page_ == Page::agents ? 8 : 3;
    for (const Row& row : rows) {
      if (row.key.empty()) continue;
      view.widest_name = std::max(view.widest_name, width_of(row.lead) + width_of(row.name));
      status_ = std::max(status_, width_of(row.status));
    }
    if (width < 60) who_ = 0;
    figures_ = width >= 48;
    const int others = 3 + status_ + (who_ > 0 ? who_ + 2 : 0) + (figures_ ? 19 : 0);
    name_ =
        std::clamp(std::min({view.widest_name, width - others - 1, page_ == Page::agents ? 60 : 24}), 10, 60);
  }

  [[nodiscard]] Line titles() const {
    const bool agents = page_ == Page::agents;
    return inverse(line({{agents ? "AGENT" : "TASK"}}, {agents ? "STATUS" : "STAGE"},
                        agents ? "PROVIDER" : "TRY", "TOKENS", {"CTX"}, "AGE", {agents ? "" : "TITLE"}),
                   Tone::plain);
  }

  [[nodiscard]] Line line(const Row& row, bool is_selected, Timestamp time) const {
    if (row.key.empty()) return heading_line(row.name, row.tone, width_);
    const int context = row.context.value_or(0);
    Line cells =
        line({{row.lead, Tone::faint}, {row.name, row.folds ? Tone::strong : Tone::plain}},
             {row.status, row.tone}, row.who, row.tokens > 0 ? abbreviated(row.tokens) : "",
             {row.context ? fmt::format("{}%", context) : "", context >= 80   ? Tone::bad
                                                              : context >= 60 ? Tone::warning
                                                                              : Tone::plain},
             row.since > 0 ? approximate({std::max<int64_t>(1000, time - row.since)}) : "",
             {row.note, page_ == Page::agents && row.tone != Tone::warning ? Tone::faint : Tone::plain});
    if (!is_selected) return cells;
    Line marked = inverse(cells, Tone::accent);
    marked.front().text = "›";
    return marked;
  }

 private:
  [[nodiscard]] Line line(const Line& name, const Span& status, const std::string& who,
                          const std::string& tokens, const Span& context, const std::string& age,
                          const Span& note) const {
    Line cells = fitted(name, name_);
    cells.insert(cells.begin(), {" "});
    cells.push_back({"  " + fitted(status.text, status_), status.tone});
    if (who_ > 0) cells.push_back({"  " + fitted(who, who_)});
    if (figures_) {
      cells.push_back({fmt::format("{:>8}", tokens)});
      cells.push_back({fmt::format("{:>6}", context.text), context.tone});
      cells.push_back({fmt::format("{:>5}", age), Tone::faint});
    }
    if (width_ - width_of(cells) >= 8) cells.push_back({"  " + note.text, note.tone});
    return cells;
  }

  [[nodiscard]] Line inverse(const Line& line, Tone tone) const {
    Line bar = fitted(line, width_);
    for (Span& span : bar) span = {std::move(span.text), tone, true};
    return bar;
  }

  Page page_;
  int width_;
  int name_ = 10;
  int status_ = 9;
  int who_ = 0;
  bool figures_ = true;
};

Lines nothing_to_list(const World& world, const View& view) {
  std::string words = "No agents are running. To start one: orcr agent run --name a -p 'Say hello'";
  if (view.page == Page::swarm)
    words = world.project ? "No task is under way, ready or waiting."
                          : "Run orcr top in a git repository to see its swarm.";
  if (!view.all_loops || view.only_loops || !view.filter.empty()) words = "Nothing matches.";
  return {{}, {{" " + (world.loaded ? words : ""), Tone::faint}}};
}

void add_recent_events(const World& world, Size size, Lines& lines) {
  const auto shown = std::min(std::ssize(world.log), size.height - std::ssize(lines) - 2);
  if (shown <= 0) return;
  append(lines, {{}, heading_line("RECENT", Tone::faint, size.width)});
  int task_width = 5;
  for (const auto& entry : world.log)
    task_width = std::max(task_width, std::min(24, static_cast<int>(entry.task.value_or("").size())));
  for (auto entry = world.log.end() - shown; entry != world.log.end(); ++entry) {
    Line& line = lines.emplace_back(line_of(*entry, task_width));
    line.insert(line.begin(), {" "});
  }
}

Lines list_of(const World& world, const Rows& rows, View& view, Size size, Timestamp time) {
  const int count = static_cast<int>(rows.size());
  const bool overflows = count > size.height - 1 && size.height > 3;
  const int room = view.page_rows = std::max(1, size.height - (overflows ? 2 : 1));
  // The row above the selection is shown too, since it may be its heading.
  view.scroll = std::min(view.scroll, view.index - 1);
  view.scroll = std::clamp(std::max(view.scroll, view.index - room + 1), 0, std::max(0, count - room));
  const auto shown = std::span(rows).subspan(view.scroll, std::min(room, count - view.scroll));

  const ListColumns columns(shown, view, size.width);
  Lines lines = rows.empty() ? nothing_to_list(world, view) : Lines{columns.titles()};
  for (const Row& row : shown) lines.push_back(columns.line(row, &row == selected(rows, view), time));
  if (overflows)
    lines.push_back({{fmt::format(" {}-{} of {}", view.scroll + 1, view.scroll + room, count), Tone::faint}});
  if (view.page == Page::swarm) add_recent_events(world, size, lines);
  return lines;
}

Lines framed(const Panel& panel, View& view, Size size) {
  const int count = static_cast<int>(panel.body.size());
  const int room = std::max(0, size.height - 1 - static_cast<int>(panel.facts.size()));
  const int hidden = std::max(0, count - room);
  const int first = view.panel_first =
      std::min(hidden, view.panel_scroll.value_or(panel.shows_end ? hidden : 0));
  const bool scrolls = view.zoomed || view.helping;
  if (view.panel_scroll) view.panel_scroll = first;
  if (panel.shows_end && first == hidden) view.panel_scroll.reset();  // So that it follows the end again.
  std::string aside;
  if (hidden > 0 && scrolls) aside = fmt::format(" {}-{} of {} ", first + 1, first + room, count);
  if (hidden > 0 && !scrolls && !panel.shows_end)
    aside = fmt::format(" z: {} ", counted(hidden, "more line"));

  Lines lines = panel.facts;
  lines.insert(lines.end(), panel.body.begin() + first, panel.body.begin() + std::min(count, first + room));
  for (Line& line : lines) line.insert(line.begin(), {" "});
  lines.insert(lines.begin(), rule(panel.title, aside, size.width));
  return lines;
}

Lines body_of(const World& world, const Rows& rows, View& view, Size size, Timestamp time) {
  const Row* row = selected(rows, view);
  const auto panel = [&](Size room) {
    return framed(panel_of(world, view, row, room.width - 2), view, room);
  };
  if (view.helping) return framed(help_panel(), view, size);
  if (view.zoomed && row != nullptr) return panel(size);
  if (row == nullptr || size.height < kPanelFrom) return list_of(world, rows, view, size, time);

  if (size.width < kSideBySideFrom) {
    // A short list leaves its room to the panel.
    const int wanted = static_cast<int>(rows.size()) + 2 + (view.page == Page::swarm ? size.height / 5 : 0);
    const int height = std::clamp(wanted, size.height / 3, size.height * 5 / 8);
    Lines lines = list_of(world, rows, view, {size.width, height}, time);
    lines.resize(height);
    append(lines, panel({size.width, size.height - height}));
    return lines;
  }
  const int width = std::clamp(size.width / 2, 72, 110);
  Lines lines = list_of(world, rows, view, {width, size.height}, time);
  Lines side = panel({size.width - width - 1, size.height});
  lines.resize(size.height);
  side.resize(size.height);
  for (int at = 0; at < size.height; ++at) {
    lines[at] = fitted(lines[at], width);
    lines[at].push_back({at == 0 ? "┌" : "│", Tone::faint});
    lines[at].insert(lines[at].end(), side[at].begin(), side[at].end());
  }
  return lines;
}

}  // namespace

Picture compose(const World& world, const Rows& rows, View& view, Size size, Timestamp time) {
  Picture picture{header_of(world, view, size.width, time)};
  const int height = size.height - 1 - static_cast<int>(picture.lines.size());
  if (height > 0) append(picture.lines, body_of(world, rows, view, {size.width, height}, time));
  picture.lines.resize(std::max(0, size.height - 1));
  const Line& footer = picture.lines.emplace_back(footer_of(world, view, selected(rows, view), size.width));
  if (view.prompt) picture.cursor = std::min(width_of(footer), size.width - 1);
  for (Line& line : picture.lines) line = fitted(line, size.width);
  return picture;
}

}  // namespace orcr::top
