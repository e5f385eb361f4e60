#include "tools/top/bars.h"

#include <algorithm>

#include "tools/top/actions.h"

namespace orcr::top {
namespace {

// `left`, and against the right edge `right`, for whose sake `left` is cut.
Line justified(const Line& left, const Line& right, int width) {
  Line line = fitted(left, std::max(0, width - width_of(right)));
  line.insert(line.end(), right.begin(), right.end());
  return line;
}

void add_count(Line& line, int64_t count, std::string_view what, Tone tone) {
  if (count > 0) line.push_back({fmt::format("  {} {}", count, what), tone});
}

Line tabs(const World& world, const View& view, int width) {
  Line line{{" orcr ", Tone::strong}};
  const auto add_tab = [&](Page page, const std::string& name, int64_t needs) {
    const bool shown = view.page == page;
    line.push_back({" "});
    line.push_back({name, shown ? Tone::accent : Tone::faint, shown});
    if (needs > 0) line.push_back({fmt::format("!{} ", needs), Tone::warning, shown});
  };
  add_tab(Page::agents, " 1 Agents ", std::ranges::count(world.agents, AgentStatus::blocked, &Agent::status));
  add_tab(Page::swarm, " 2 Swarm ", std::ssize(world.swarm.needs));
  if (!view.filter.empty()) line.push_back({"  /" + view.filter, Tone::warning});
  if (!world.online) return justified(line, {{" waiting for the server ", Tone::bad, true}}, width);
  const std::string place = world.project ? Path(world.project->root).filename().string() : "";
  return justified(line, {{std::string(head_of(place, 30)) + " ", Tone::faint}}, width);
}

Line fleet_summary(const World& world, int width) {
  std::map<AgentStatus, int> counts;
  int64_t tokens = 0;
  for (const Agent& agent : world.agents) {
    ++counts[agent.status];
    tokens += agent.tokens.input + agent.tokens.output;
  }
  Line line{{" " + counted(std::ssize(world.agents), "agent"), Tone::strong}};
  using enum AgentStatus;
  for (const AgentStatus status : {blocked, lost, working, starting, idle, parked, queued, unknown})
    add_count(line, counts[status], name_of(status), tone_of(status));
  if (!world.loops.empty()) line.push_back({"  " + counted(std::ssize(world.loops), "loop"), Tone::accent});
  return justified(line, {{tokens > 0 ? " " + abbreviated(tokens) + " tokens " : "", Tone::faint}}, width);
}

Line run_summary(const SwarmReport& swarm, int width, Timestamp time) {
  const Tone tone = swarm.state == RunState::running   ? Tone::good
                    : swarm.state == RunState::stopped ? Tone::faint
                                                       : Tone::warning;
  Line line{{fmt::format(" {}", name_of(swarm.state)), tone}};
  if (swarm.reason) line.push_back({" (" + replace_all(*swarm.reason, "_", " ") + ")", Tone::warning});
  for (const ProviderPause& pause : swarm.paused_providers) {
    if (pause.until)
      line.push_back({fmt::format(", {} back in {}", pause.provider,
                                  approximate({std::max<int64_t>(0, *pause.until - time)})),
                      Tone::warning});
  }
  for (const RunView& run : swarm.swarms) {
    Strings facts{" on " + run.branch, run.task.value_or(counted(run.workers, "worker"))};
    if (run.scope.epic) facts.push_back("epic " + *run.scope.epic);
    if (run.scope.label) facts.push_back("label " + *run.scope.label);
    facts.push_back(fmt::format("{} landed in {}", run.landed,
                                approximate({std::max<int64_t>(1000, time - run.started_at)})));
    line.push_back({(&run == swarm.swarms.data() ? "" : ";") + join(facts, " · ")});
  }
  if (swarm.swarms.empty()) line.push_back({"; to start: orcr swarm start", Tone::faint});
  const std::string spend =
      fmt::format(" {} tokens · {} ", abbreviated(swarm.tokens), counted(swarm.gate_runs, "gate run"));
  return width_of(line) + width_of(spend) > width ? line : justified(line, {{spend, Tone::faint}}, width);
}

Line progress(const TaskCounts& tasks, int width) {
  const int64_t total = tasks.closed + tasks.in_progress + tasks.blocked + tasks.open;
  if (total == 0) return {{" no tasks; to add one: orcr task create TITLE", Tone::faint}};
  Line words{{fmt::format(" {}/{} closed", tasks.closed, total), Tone::strong}};
  add_count(words, tasks.in_progress, "under way", Tone::accent);
  add_count(words, tasks.blocked, "set aside", Tone::bad);
  add_count(words, tasks.ready, "ready", Tone::plain);
  add_count(words, tasks.open - tasks.ready, "waiting", Tone::faint);

  const int cells = std::clamp(width - 64, 10, 40);
  Line line{{" "}};
  int64_t so_far = 0;
  int drawn = 0;
  for (const auto& [count, cell] : {std::pair(tasks.closed, Span{"█", Tone::good}),
                                    {tasks.in_progress, {"▒", Tone::accent}},
                                    {tasks.blocked, {"▒", Tone::bad}},
                                    {tasks.open, {"░", Tone::faint}}}) {
    so_far += count;
    const int end = static_cast<int>(so_far * cells / total);
    line.push_back({repeated(cell.text, end - std::exchange(drawn, end)), cell.tone});
  }
  line.insert(line.end(), words.begin(), words.end());
  return line;
}

void add_key(Line& line, const std::string& key, std::string_view label) {
  line.push_back({" " + key, Tone::accent});
  line.push_back({fmt::format(" {} ", label)});
}

// The end of what has been typed stays in sight, and so does the cursor after it.
Line prompt_line(const Prompt& prompt, int width) {
  const int label_width = std::min(width_of(prompt.label), prompt.text.empty() ? width - 2 : width * 2 / 3);
  std::string_view text = tail_of(prompt.text, static_cast<size_t>(width) * 4);
  while (!text.empty() && label_width + width_of(text) + 2 > width) text = tail_of(text, text.size() - 1);
  return {{" " + fitted(prompt.label, label_width), Tone::warning}, {std::string(text)}};
}

}  // namespace

std::vector<Line> header_of(const World& world, const View& view, int width, Timestamp time) {
  std::vector<Line> lines{tabs(world, view, width)};
  if (!world.loaded) return lines;
  if (view.page == Page::agents) {
    lines.push_back(fleet_summary(world, width));
  } else if (world.project) {
    lines.push_back(run_summary(world.swarm, width, time));
    lines.push_back(progress(world.backlog, width));
  }
  if (!world.trouble.empty()) lines.push_back({{" " + world.trouble, Tone::bad}});
  return lines;
}

Line footer_of(const World& world, const View& view, const Row* row, int width) {
  if (view.prompt) return prompt_line(*view.prompt, width);
  if (!view.notice.text.empty()) return {{" "}, view.notice};
  Line last;
  if (!view.helping) add_key(last, "?", "keys");
  add_key(last, "q", view.helping || view.zoomed ? "back" : "quit");
  Line line;
  const auto offer = [&](const std::string& key, std::string_view label) {
    if (width_of(line) + width_of(key) + width_of(label) + 3 + width_of(last) <= width)
      add_key(line, key, label);
  };
  if (view.helping) return justified(line, last, width);
  for (const Offer& each : offers_for(world, view, row)) {
    if (!each.label.empty())
      offer(each.key == '\n' ? "Enter" : std::string(1, static_cast<char>(each.key)), each.label);
  }
  if (view.zoomed) {
    offer("↑↓", "scroll");
  } else if (row != nullptr) {
    offer("z", "zoom");
    offer("/", "filter");
  }
  return justified(line, last, width);
}

}  // namespace orcr::top
