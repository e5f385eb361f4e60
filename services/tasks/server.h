// Puts the task store on the bus: quick requests on the loop, slow ones on threads with their own
// connections.
#pragma once

#include <deque>

#include "common/service/service.h"
#include "common/service/slow_reads.h"
#include "services/tasks/batch.h"
#include "services/tasks/candidates.h"

namespace orcr::tasks {

// It serves even if the store cannot be opened: `restore` works, and the rest say how to recover.
class Server {
 public:
  explicit Server(Service& service);

 private:
  template <Request R, class Handler>
  void offer(Handler handler);
  template <Request R>
  void offer_write(Result<typename R::Response> (*change)(TaskStore&, const R&));
  template <Request R>
  void offer_read(Result<typename R::Response> (*read)(db::Database&, const R&), bool (*is_quick)(const R&));
  // Turns a db::Failure, or a lack of memory, into an error.
  template <class Work>
  auto guarded(const Work& work) const -> decltype(work());
  // Runs `work` on a thread, after any other such work, while requests that write wait.
  template <class Work, class Then>
  void exclusively(const Work& work, const Then& done);
  void start_exclusive_work();

  void import(const TaskImport& request, const Reply<ImportReport>& reply);
  Progress progress_of(const std::string& file);
  void restore(const TaskRestore& request, const Reply<Restoration>& reply);
  void back_up_if_due();
  void announce_backup();

  Service* service_;
  Archive archive_;
  TaskStore store_{nullptr, &archive_};
  std::optional<Error> unopened_;
  Ranking ranking_;
  SlowReads slow_reads_{service_->loop()};
  std::deque<Action> exclusive_work_;  // The first is running.
  Watch writes_held_;
  std::multimap<std::string, Reply<ImportProgress>> progress_watchers_;
  Timestamp next_backup_look_ = 0;
  std::optional<TaskFile> unannounced_backup_;
};

}  // namespace orcr::tasks
