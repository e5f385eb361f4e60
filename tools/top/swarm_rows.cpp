// The swarm page: each task once, under what it is waiting for.
#include <algorithm>

#include "tools/top/rows.h"

namespace orcr::top {
namespace {

class SwarmList {
 public:
  SwarmList(const World& world, const View& view) : world_(world), view_(view) {
    for (const Agent& agent : world.agents) agents_[agent.path] = &agent;
  }

  Rows take() {
    const SwarmReport& swarm = world_.swarm;
    begin("NEEDS YOU", Tone::warning);
    for (const Need& need : swarm.needs) add(row_for(need));
    begin("WORKERS");
    for (const WorkView& work : swarm.workers) add(row_for(work));
    for (const RunView& run : swarm.swarms) add_manager(run);
    begin("MERGE QUEUE");
    for (const WorkView& work : swarm.merge_queue) add(row_for(work));
    begin("UP NEXT");
    for (const Task& task : world_.ready) add(row_for(task.id, "ready", task.title));
    if (world_.ready.empty()) {
      for (const WaitingTask& waiting : swarm.waiting) add(row_for(waiting.task, "waiting", waiting.reason));
    }
    return std::move(rows_);
  }

 private:
  void begin(std::string name, Tone tone = Tone::faint) { heading_ = heading(std::move(name), tone); }

  void add(Row row) {
    if (!passes(row, view_) || !listed_.insert(row.key).second) return;
    if (heading_) rows_.push_back(*std::exchange(heading_, {}));
    rows_.push_back(std::move(row));
  }

  void add_manager(const RunView& run) {
    const auto manager = std::ranges::find(world_.agents, run.manager.value_or(""), &Agent::uuid);
    if (manager == world_.agents.end()) return;
    Row row = row_of(*manager);
    row.name = "manager";
    row.who.clear();
    add(std::move(row));
  }

  static Row row_for(const std::string& task, const std::string& status, std::string_view note) {
    return {.key = task,
            .name = task,
            .status = status,
            .tone = Tone::faint,
            .note = first_line(note),
            .task = task};
  }

  [[nodiscard]] Row row_for(const WorkView& work) const {
    Row row = row_for(work.task, replace_all(work.stage, "_", " "), work.title);
    const bool rests = work.stage.starts_with("waiting") || work.stage == "backing_off";
    if (const auto agent = agents_.find(work.agent.value_or("")); agent != agents_.end())
      row.agent = agent->second;
    const bool in_turn = row.agent != nullptr && row.agent->status == AgentStatus::working;
    row.tone = rests ? Tone::faint : in_turn ? Tone::good : Tone::accent;
    row.who = std::to_string(work.attempt);
    row.tokens = work.tokens;
    row.context = work.context_percent;
    row.since = world_.swarm_at - work.age_ms;
    row.work = &work;
    return row;
  }

  [[nodiscard]] Row row_for(const Need& need) const {
    Row row{.key = need.task.value_or(need.kind + " " + need.detail),
            .name = need.task.value_or("swarm"),
            .task = need.task.value_or("")};
    for (const auto* works : {&world_.swarm.workers, &world_.swarm.merge_queue}) {
      if (const auto work = std::ranges::find(*works, row.task, &WorkView::task); work != works->end())
        row = row_for(*work);
    }
    row.status = replace_all(need.kind, "_", " ");
    row.tone = need.kind == "held" || need.kind == "question" ? Tone::warning : Tone::bad;
    row.note = first_line(need.detail);
    row.need = &need;
    return row;
  }

  const World& world_;
  const View& view_;
  std::map<std::string_view, const Agent*> agents_;
  std::optional<Row> heading_;  // Until its first row.
  std::set<std::string> listed_;
  Rows rows_;
};

}  // namespace

Rows swarm_rows(const World& world, const View& view) { return SwarmList(world, view).take(); }

}  // namespace orcr::top
