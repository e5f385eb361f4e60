// The stored flags, the cycle search and the closing of epics, held to definitions that walk everything.
#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>

#include "tests/unit/services/tasks/scratch_store.h"

namespace orcr::tasks {
namespace {

using Model = std::map<std::string, Task>;

bool lies_beneath(const Model& model, const std::string& id, const std::string& ancestor) {
  const auto& parent = model.at(id).parent;
  return parent && (*parent == ancestor || lies_beneath(model, *parent, ancestor));
}

Strings awaited_by(const Model& model, const std::string& id) {
  Strings ids = model.at(id).depends_on;
  for (const auto& [other, task] : model) {
    if (!lies_beneath(model, id, other)) continue;
    for (const std::string& dependency : task.depends_on) {
      if (!lies_beneath(model, dependency, other)) ids.push_back(dependency);
    }
  }
  return ids;
}

bool all_closed(const Model& model, const Strings& ids) {
  return std::ranges::all_of(ids, [&](const auto& id) { return model.at(id).status == TaskStatus::closed; });
}

bool naively_ready(const Model& model, const Task& task) {
  return task.status == TaskStatus::open && task.type != "epic" && !task.deferred_until &&
         all_closed(model, awaited_by(model, task.id));
}

Strings children_in(const Model& model, const std::string& id) {
  Strings ids;
  for (const auto& [other, task] : model) {
    if (task.parent == id) ids.push_back(other);
  }
  return ids;
}

bool naively_finished(const Model& model, const Task& task) {
  Strings children = children_in(model, task.id);
  std::erase_if(children, [&](const auto& id) { return model.at(id).removed_at; });
  return task.type == "epic" && task.status == TaskStatus::open && !children.empty() &&
         all_closed(model, children) && all_closed(model, task.depends_on);
}

// With every task open, closing whatever waits for nothing would close them all.
bool can_all_close(Model model) {
  for (auto& [id, task] : model) {
    task.status = TaskStatus::open;
    for (const std::string& dependency : task.depends_on) {
      if (lies_beneath(model, id, dependency)) return false;
    }
  }
  size_t closed = 0;
  for (size_t before = SIZE_MAX; std::exchange(before, closed) != closed;) {
    for (auto& [id, task] : model) {
      if (task.status == TaskStatus::closed || !all_closed(model, awaited_by(model, id))) continue;
      if (task.type == "epic" && !all_closed(model, children_in(model, id))) continue;
      task.status = TaskStatus::closed;
      ++closed;
    }
  }
  return closed == model.size();
}

int below(int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); }

std::string random_records(int count, Timestamp time) {
  std::string lines;
  for (int made = 0; made < count; ++made) {
    Task task{.id = fmt::format("t-{}", below(12)), .title = "imported", .updated_at = time};
    if (below(3) == 0) task.type = "epic";
    if (below(3) == 0) task.status = TaskStatus::closed;
    if (below(2) == 0) task.parent = fmt::format("t-{}", below(12));
    for (int edges = below(3); edges > 0; --edges) task.depends_on.push_back(fmt::format("t-{}", below(12)));
    lines += wire::to_json(task) + "\n";
  }
  return lines;
}

// Makes a random change to the graph's shape, which must be refused exactly if it makes a cycle.
void reshape(ScratchStore& store, Model model, const std::string& id, const std::string& other) {
  TaskEdit edit;
  Task& task = model.at(id);
  bool own_ancestor = false;
  if (const int kind = below(6); kind < 3) {
    edit.after = {other};
    task.depends_on.push_back(other);
  } else if (kind == 3) {
    edit.type = task.type = task.type == "epic" ? "task" : "epic";
  } else if (kind == 4) {
    own_ancestor = other == id || lies_beneath(model, other, id);
    edit.parent = task.parent = other;
  } else {
    edit.parent = "";
    task.parent.reset();
  }
  const auto edited = store.edit(id, edit);
  RC_ASSERT(edited.has_value() == (!task.removed_at && !own_ancestor && can_all_close(model)));
}

void change_at_random(ScratchStore& store, const Model& model, std::set<std::string>& may_stay_open) {
  const auto any_id = [&] { return std::next(model.begin(), below(static_cast<int>(model.size())))->first; };
  const std::string id = any_id();
  switch (below(12)) {
    case 0:
      std::ignore = store.run(
          create,
          TaskCreate{.task = {.title = "new", .priority = below(5), .parent = id, .after = {any_id()}}});
      break;
    case 1:
    case 2: std::ignore = store.edit(id, {.status = TaskStatus::closed}); break;
    case 3:
      may_stay_open.insert(id);
      RC_ASSERT(store.edit(id, {.status = TaskStatus::open}).has_value());
      break;
    case 4: RC_ASSERT(store.run(remove, TaskRemove{.ids = {id}}).has_value()); break;
    case 5: std::ignore = store.edit(id, {.deferred_until = below(2) * (now() + days(1).ms)}); break;
    case 6:
      RC_ASSERT(store.run(depend, TaskDepend{.id = id, .on = any_id(), .remove = true}).has_value());
      break;
    case 7:
      std::ignore = store.import(random_records(3, now() + below(1000)));
      for (int number = 0; number < 12; ++number) may_stay_open.insert(fmt::format("t-{}", number));
      break;
    default: reshape(store, model, id, any_id());
  }
}

TEST(Readiness, AgreesWithANaiveModelOverRandomGraphsAndEdits) {
  EXPECT_TRUE(rc::check([] {
    ScratchStore store;
    RC_ASSERT(store.import(random_records(12, 1)).has_value());
    std::set<std::string> may_stay_open;
    Model model = store.all();
    for (const auto& [id, task] : model) {
      if (naively_finished(model, task)) may_stay_open.insert(id);
    }
    for (int step = 0; step < 25; ++step) {
      change_at_random(store, model, may_stay_open);
      model = store.all();
      std::set<std::string> expected;
      for (const auto& [id, task] : model) {
        if (naively_ready(model, task)) expected.insert(id);
        RC_ASSERT(store.shown(id).not_ready.has_value() != expected.contains(id));
        RC_ASSERT(!naively_finished(model, task) || may_stay_open.contains(id));
      }
      const Strings ready = store.ready();
      RC_ASSERT(std::set(ready.begin(), ready.end()) == expected);
      RC_ASSERT(std::ranges::is_sorted(
          ready, {}, [&](const auto& id) { return std::pair(model[id].priority, model[id].created_at); }));
      RC_ASSERT(can_all_close(model));
    }
  }));
}

}  // namespace
}  // namespace orcr::tasks
