#include "tools/top/panel.h"

#include <algorithm>

namespace orcr::top {
namespace {

constexpr size_t kMostBytesShown = size_t{64} << 10;

void add_text(std::vector<Line>& lines, std::string_view text, int width, Tone tone = Tone::plain) {
  for (std::string& row : wrapped(head_of(text, kMostBytesShown), width))
    lines.push_back({{std::move(row), tone}});
  if (text.size() > kMostBytesShown) lines.push_back({{"[The rest is left out.]", Tone::warning}});
}

std::string_view without_trailing_frame(std::string_view line) {
  for (size_t before = 0; std::exchange(before, line.size()) != line.size();) {
    for (const std::string_view mark : {" ", "\u00A0", "│", "─", "╭", "╮", "╰", "╯", "❯"}) {
      if (line.ends_with(mark)) line.remove_suffix(mark.size());
    }
  }
  return line;
}

// The pane is far larger than the panel, so its blank lines, frames and wide gaps are left out.
void add_screen(std::vector<Line>& lines, std::string_view screen, int width) {
  const std::string wide_gap(16, ' ');
  for (const std::string_view line : lines_of(tail_of(screen, kMostBytesShown))) {
    std::string text(without_trailing_frame(line));
    for (size_t at = 0; (at = text.find(wide_gap, at)) != std::string::npos;)
      text.replace(at, text.find_first_not_of(' ', at) - at, "  ");
    add_text(lines, text, width);
  }
}

void add_diff(std::vector<Line>& lines, std::string_view diff, int width) {
  for (const std::string_view line : lines_of(head_of(diff, kMostBytesShown))) {
    const Tone tone = line.starts_with("diff ") ? Tone::strong
                      : line.starts_with('+')   ? Tone::good
                      : line.starts_with('-')   ? Tone::bad
                      : line.starts_with('@')   ? Tone::accent
                                                : Tone::plain;
    add_text(lines, line, width, tone);
  }
  if (diff.size() > kMostBytesShown) lines.push_back({{"[The rest is in: orcr task diff]", Tone::warning}});
}

std::string_view plight_of(const Agent& agent) {
  if (agent.blocked_kind == BlockedKind::limit) return "It has reached a usage limit:";
  if (agent.blocked_kind == BlockedKind::login) return "It is not logged in:";
  switch (agent.blocked_by.value_or(BlockedBy::dialog)) {
    case BlockedBy::question: return "It asks:";
    case BlockedBy::permission: return "It asks permission:";
    case BlockedBy::dialog: return "A dialog is open; take over to answer it:";
    default: return "Its turn was cut off; a prompt sets it going:";
  }
}

void describe_agent(const World& world, const Agent& agent, int width, Panel& panel) {
  Strings facts{agent.agent.value_or("unknown")};
  if (agent.model) facts.push_back(*agent.model);
  if (agent.tokens != Tokens{}) {
    facts.push_back(fmt::format("{} in, {} out, {} cached", abbreviated(agent.tokens.input),
                                abbreviated(agent.tokens.output), abbreviated(agent.tokens.cached)));
  }
  if (agent.parent_path) facts.push_back("from " + *agent.parent_path);
  if (panel.title == agent.path && agent.cwd) facts.push_back(*agent.cwd);
  panel.facts.push_back({{join(facts, " · "), Tone::faint}});

  if (agent.status == AgentStatus::blocked && agent.blocked_detail) {
    panel.body.push_back({{std::string(plight_of(agent)), Tone::warning}});
    add_text(panel.body, *agent.blocked_detail, width, Tone::strong);
  } else if (agent.queued_for) {
    add_text(panel.body, "It is waiting for " + *agent.queued_for + ".", width);
  } else if (world.detail_id == agent.uuid) {
    add_screen(panel.body, world.detail, width);
    panel.shows_end = true;
  }
}

void describe_loop(const LoopInfo& loop, int width, Panel& panel) {
  Strings words;
  for (const std::string& word : loop.argv) words.push_back(shell_quote(word));
  panel.title = "loop " + loop.name;
  add_text(panel.body,
           fmt::format("Runs:   {}\nIn:     {}\nWhen:   {}\nNext:   {}\nOutput: orcr loop logs {}",
                       join(words, " "), loop.cwd, loop.cadence_text, loop.next_fire_text.value_or("never"),
                       loop.name),
           width);
}

void describe_task(const World& world, const Row& row, int width, Panel& panel) {
  panel.title = row.name + (row.work != nullptr ? " " + first_line(row.work->title) : "");
  const bool agent_acts = row.agent != nullptr && row.agent->status != AgentStatus::idle;
  if (agent_acts) return describe_agent(world, *row.agent, width, panel);
  if (row.need != nullptr) {
    panel.facts.push_back({{"$ " + row.need->command, Tone::faint}});
    add_text(panel.body, row.need->detail, width, Tone::strong);
    if (row.need->kind == "held" && world.detail_id == row.task) add_diff(panel.body, world.detail, width);
    return;
  }
  if (row.work == nullptr) add_text(panel.body, row.note, width);
  for (const swarm_tool::LogLine& entry : world.log) {
    if (entry.task == row.task) panel.body.push_back(line_of(entry, 0));
  }
  panel.shows_end = true;
}

void describe_folder(const World& world, const Row& row, Panel& panel) {
  const std::string prefix = row.key.substr(1) + "/";
  std::map<AgentStatus, int> counts;
  for (const Agent& agent : world.agents) {
    if (agent.path.starts_with(prefix)) ++counts[agent.status];
  }
  panel.title = prefix;
  for (const auto& [status, count] : counts)
    panel.body.push_back({{fmt::format("{} {}", count, name_of(status)), tone_of(status)}});
}

}  // namespace

Line line_of(const swarm_tool::LogLine& entry, int task_width) {
  const Tone tone = entry.outcome == Outcome::landed ? Tone::good
                    : entry.ok == false              ? Tone::bad
                                                     : Tone::faint;
  return {{swarm_tool::clock_time(entry.ts) + "  ", Tone::faint},
          {task_width > 0 ? fitted(entry.task.value_or("swarm"), task_width) + "  " : ""},
          {fmt::format("{:<9}  ", replace_all(swarm_tool::label_of(entry), "_", " ")), tone},
          {first_line(entry.message)}};
}

Subject subject_of(const Row* row) {
  if (row == nullptr) return {};
  if (row->need != nullptr && row->need->kind == "held") return {.held_task = row->task};
  if (row->agent == nullptr || !row->agent->pane_id) return {};
  const AgentStatus status = row->agent->status;
  return {.agent = row->agent->uuid,
          .moving = status == AgentStatus::working || status == AgentStatus::starting};
}

Panel panel_of(const World& world, const View& view, const Row* row, int width) {
  Panel panel;
  if (row == nullptr) return panel;
  if (row->loop != nullptr) {
    describe_loop(*row->loop, width, panel);
  } else if (row->need != nullptr || !row->task.empty()) {
    describe_task(world, *row, width, panel);
  } else if (row->agent != nullptr) {
    panel.title = row->agent->path;
    describe_agent(world, *row->agent, width, panel);
  } else if (view.page == Page::agents) {
    describe_folder(world, *row, panel);
  }
  return panel;
}

Panel help_panel() {
  constexpr auto kKeys = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Tab 1 2", "Turn to the agents, or to this repository's swarm"},
      {"↑ ↓ k j", "Move; also PgUp, PgDn, g and G"},
      {"← → h l", "Fold, unfold"},
      {"/", "Filter; Esc clears it"},
      {"z", "Zoom the panel, and scroll in it"},
      {"", ""},
      {"Enter", "Attach, to watch; C-b d comes back (C-b q on herdr)"},
      {"t", "Take over: attach, and let your keys through"},
      {"s", "Send a prompt; send a held change back"},
      {"a", "Answer; allow or deny; approve a held change; retry a task"},
      {"x", "Kill an agent; cancel a task"},
      {"p", "Pause or resume the swarm, or a loop"},
      {"+ -", "One worker more, or fewer"},
      {"", ""},
      {"q", "Quit; everything keeps running"},
      {"", "More: orcr help top"},
  });
  Panel panel{.title = "Keys"};
  for (const auto& [keys, meaning] : kKeys)
    panel.body.push_back({{fitted(keys, 10), Tone::accent}, {std::string(meaning)}});
  return panel;
}

}  // namespace orcr::top
