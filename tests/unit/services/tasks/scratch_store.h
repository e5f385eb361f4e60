// A real task database in a temporary folder, driven without the bus.
#pragma once

#include <gtest/gtest.h>

#include "common/base/random.h"
#include "services/tasks/claims.h"
#include "services/tasks/commands.h"
#include "services/tasks/schema.h"
#include "services/tasks/transfer.h"
#include "services/tasks/views.h"

namespace orcr::tasks {

class ScratchStore {
 public:
  ScratchStore() {
    std::filesystem::create_directory(folder_);
    store_ = std::move(*Store::open(folder_ / "tasks.db", kMigrations));
    tasks.store = store_.get();
  }
  ScratchStore(const ScratchStore&) = delete;
  ScratchStore& operator=(const ScratchStore&) = delete;
  ~ScratchStore() { os::remove_tree(folder_); }

  template <class Response, class R>
  Result<Response> run(Result<Response> (*change)(TaskStore&, const R&), R request) {
    request.project = project;
    return store_->write([&] { return change(tasks, request); });
  }

  std::string add(const std::string& title, TaskEdit edit = {}) {
    edit.title = title;
    return run(create, TaskCreate{.task = edit}).value().task.id;
  }

  Result<ManyTasks> edit(const std::string& id, const TaskEdit& set) {
    return run(update, TaskUpdate{.ids = {id}, .set = set});
  }

  Result<ImportReport> import(const std::string& lines) {
    Batch batch;
    ORCR_CHECK(os::write_file(folder_ / "input", lines));
    ORCR_CHECK(batch.read(folder_ / "input", Batch::BadLines::refused));
    return load(tasks, project, std::move(batch));
  }

  std::map<std::string, Task> all() {
    std::map<std::string, Task> found;
    each_task(Backlog(store_->db(), project.id), [&](const Task& task) { found[task.id] = task; });
    return found;
  }

  Task shown(const std::string& id) { return show(store_->db(), {project, {id}}).value().tasks.at(0); }

  Strings ready() {
    const PackedTasks listed = list(store_->db(), {{project, {.view = TaskView::ready}}}).value();
    Strings ids;
    const auto tasks = wire::unpack<std::vector<Task>>(listed.tasks.bytes);
    for (const Task& task : tasks.value()) ids.push_back(task.id);
    return ids;
  }

  const Project project{"p1", "/code/demo"};
  TaskStore tasks{};

 private:
  Path folder_ = Path(testing::TempDir()) / ("orcr-tasks-" + new_uuid());
  std::unique_ptr<Store> store_;
};

}  // namespace orcr::tasks
