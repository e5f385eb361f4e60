#include "tools/plan/decompose.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "tools/plan/sources.h"

namespace orcr::plan_tool {
namespace {

// Its words, whatever their case and the punctuation between them.
std::string gist_of(std::string_view title) {
  std::string gist;
  for (const char letter : lowercase(title.substr(0, title.find("(#")))) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_letter = std::isalnum(byte) != 0 || byte >= 0x80;
    if (is_letter || !gist.ends_with(' ')) gist += is_letter ? letter : ' ';
  }
  return std::string(trim(gist));
}

// FNV-1a. Ids are stored, so this must never change.
std::string id_from(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return fmt::format("plan-{:010x}", (hash ^ (hash >> 40U)) & 0xffffffffffU);
}

// The items that are one task, strongest first.
struct Group {
  std::vector<const Item*> items;
  Strings areas;  // Named outright.
  std::optional<int64_t> issue;
  std::set<Source> sources;
};

class Decomposer {
 public:
  Decomposer(const Areas& areas, Plan& plan) : areas_(areas), plan_(plan) {}

  void add(const Item& item) {
    const Strings areas = outright_areas(item);
    const std::string gist = gist_of(item.title);
    const size_t index = twin_of(item, gist, areas).value_or(groups_.size());
    if (index == groups_.size()) groups_.emplace_back();
    Group& group = groups_[index];
    if (!group.items.empty())
      plan_.warnings.push_back(item.source_id + " is merged into " + group.items.front()->source_id);
    group.items.push_back(&item);
    group.sources.insert(item.source);
    for (const std::string& area : areas) {
      if (std::ranges::find(group.areas, area) == group.areas.end()) group.areas.push_back(area);
    }
    if (item.issue) by_issue_.emplace(*(group.issue = item.issue), index);
    if (item.source != Source::issue) by_gist_[gist].push_back(index);
    by_source_id_[item.source_id] = index;
  }

  void finish(const std::set<std::string>& stored_ids) {
    for (const Group& group : groups_) plan_.tasks.push_back(task_of(group, stored_ids));
    for (size_t index = 0; index < groups_.size(); ++index) {
      PlannedTask& task = plan_.tasks[index];
      std::set<size_t> earlier;
      for (const Item* item : groups_[index].items) {
        for (const std::string& source_id : item->after) {
          const auto found = by_source_id_.find(source_id);
          if (found == by_source_id_.end())
            plan_.warnings.push_back(item->source_id + " waits for " + source_id +
                                     ", which is not open, so it need not wait");
          if (found != by_source_id_.end() && found->second != index) earlier.insert(found->second);
        }
      }
      for (const size_t other : earlier) task.depends_on.push_back(plan_.tasks[other].id);
      task.independent = task.areas.size() == 1 && task.depends_on.empty() && task.status == TaskStatus::open;
    }
  }

 private:
  Strings outright_areas(const Item& item) {
    std::set<std::string> areas;
    for (const std::string& name : item.areas) {
      const std::string* area = areas_.all().empty() ? &name : areas_.find(name);
      if (area != nullptr) areas.insert(*area);
      if (area == nullptr)
        plan_.warnings.push_back(item.source_id + " names " + name + ", which is no area of this repository");
    }
    return {areas.begin(), areas.end()};
  }

  // One source may well say the same thing twice, for two phases; and two issues are two issues.
  [[nodiscard]] std::optional<size_t> twin_of(const Item& item, const std::string& gist,
                                              const Strings& areas) const {
    const auto is_open_to = [&](const Group& group) {
      return item.source == Source::handoff || !group.sources.contains(item.source);
    };
    if (const auto same = by_issue_.find(item.issue.value_or(0));
        same != by_issue_.end() && is_open_to(groups_[same->second]))
      return same->second;
    const auto alike = by_gist_.find(gist);
    if (alike == by_gist_.end()) return std::nullopt;
    for (const size_t index : alike->second) {
      const Group& group = groups_[index];
      const bool same_place = areas.empty() || group.areas.empty() || areas == group.areas;
      if (same_place && is_open_to(group) && (!group.issue || !item.issue)) return index;
    }
    return std::nullopt;
  }

  std::string id_of(const Group& group, const std::set<std::string>& stored_ids) {
    Strings ids;
    if (group.sources.contains(Source::issue)) ids.push_back(fmt::format("gh-{}", group.issue.value_or(0)));
    for (const Item* item : group.items) {
      const std::string key = gist_of(item->title) + "\n" + gist_of(join(item->areas, ","));
      const int repeats = item->source == Source::issue ? 0 : repeats_[{item->source, key}]++;
      ids.push_back(id_from(repeats == 0 ? key : key + std::to_string(repeats)));
    }
    if (group.issue && !group.sources.contains(Source::issue))
      ids.push_back(fmt::format("gh-{}", *group.issue));
    std::erase_if(ids, [&](const std::string& id) { return taken_.contains(id); });
    if (ids.empty()) ids.push_back(id_from(group.items.front()->source_id));
    const auto stored =
        std::ranges::find_if(ids, [&](const std::string& id) { return stored_ids.contains(id); });
    return *taken_.insert(stored != ids.end() ? *stored : ids.front()).first;
  }

  PlannedTask task_of(const Group& group, const std::set<std::string>& stored_ids) {
    const Item& lead = *group.items.front();
    PlannedTask task{.id = id_of(group, stored_ids),
                     .title = lead.title,
                     .source = lead.source,
                     .source_id = lead.source_id,
                     .priority = lead.priority.value_or(2),
                     .estimate = lead.estimate};
    std::set<std::string> areas(group.areas.begin(), group.areas.end());
    for (const Item* item : group.items) {
      for (const std::string& paragraph : {item->context, item->description})
        add_paragraph(task.description, paragraph);
      if (task.acceptance.empty()) task.acceptance = item->acceptance;
      // What a handoff or the plan asks for has been triaged.
      if (!task.blocked_reason && (item == &lead || item->blocked != kUntriaged))
        task.blocked_reason = item->blocked;
      areas.merge(areas_.named_in(item->title + " " + item->description));
    }
    const std::set<std::string>& held = areas.empty() ? areas_.all() : areas;
    task.areas.assign(held.begin(), held.end());
    if (task.blocked_reason) task.status = TaskStatus::blocked;
    return task;
  }

  const Areas& areas_;
  Plan& plan_;
  std::vector<Group> groups_;
  std::unordered_map<int64_t, size_t> by_issue_;
  std::unordered_map<std::string, std::vector<size_t>> by_gist_;
  std::unordered_map<std::string, size_t> by_source_id_;
  std::map<std::pair<Source, std::string>, int> repeats_;
  std::set<std::string> taken_;
};

}  // namespace

Plan decompose(Gathered gathered, const Areas& areas, const std::set<std::string>& stored_ids) {
  Plan plan{.warnings = std::move(gathered.warnings)};
  Decomposer decomposer(areas, plan);
  for (const Item& item : gathered.items) decomposer.add(item);
  decomposer.finish(stored_ids);
  return plan;
}

std::vector<Wave> waves_of(const std::vector<PlannedTask>& tasks, size_t workers) {
  std::list<const PlannedTask*> left;
  std::set<std::string> done;
  for (const PlannedTask& task : tasks) {
    if (task.status == TaskStatus::open) left.push_back(&task);
    if (task.status == TaskStatus::closed) done.insert(task.id);
  }
  left.sort([](const PlannedTask* one, const PlannedTask* other) { return one->priority < other->priority; });
  std::vector<Wave> waves;
  while (true) {
    Wave wave;
    std::set<std::string> busy;
    for (auto next = left.begin(); next != left.end() && wave.tasks.size() < workers;) {
      const PlannedTask& task = **next;
      const bool can_start =
          std::ranges::all_of(task.depends_on, [&](const std::string& id) { return done.contains(id); }) &&
          std::ranges::none_of(task.areas, [&](const std::string& area) { return busy.contains(area); });
      next = can_start ? left.erase(next) : std::next(next);
      if (!can_start) continue;
      wave.tasks.push_back(task.id);
      busy.insert(task.areas.begin(), task.areas.end());
    }
    if (wave.tasks.empty()) return waves;
    done.insert(wave.tasks.begin(), wave.tasks.end());
    waves.push_back(std::move(wave));
  }
}

}  // namespace orcr::plan_tool
