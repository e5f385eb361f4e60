#include "common/service/job_runner.h"

#include <sys/wait.h>

namespace orcr {
namespace {

class JobRunner : public std::enable_shared_from_this<JobRunner> {
 public:
  JobRunner(Loop& loop, os::Job job, std::function<void(const os::JobState&)> done)
      : loop_(loop), job_(std::move(job)), done_(std::move(done)) {}

  // Our shim may lose to one that an earlier life of this service started, so its exit is only a reason to
  // look.
  void start() {
    if (!job_.is_prepared() || job_.state()) return look();
    const auto shim = os::spawn({.argv = job_.shim_command(), .cwd = "/", .own_session = true});
    if (!shim) return finish({.failure = shim.error().message});
    const auto exited = [self = shared_from_this(), shim = *shim] {
      os::reap(shim);
      self->look();
    };
    loop_.on_exit(*shim, exited).detach();
  }

  void abandon() { done_ = {}; }

 private:
  void look() {
    const auto state = job_.state();
    if (!state || !os::is_alive(state->shim)) return finish(job_.state().value_or(os::JobState{}));
    loop_.on_exit(state->shim, [self = shared_from_this()] { self->look(); }).detach();
  }

  void finish(os::JobState state) {
    if (!state.exit) job_.kill_orphans();
    loop_.soon([self = shared_from_this(), state = std::move(state)] {
      if (const auto done = std::exchange(self->done_, {})) done(state);
    });
  }

  Loop& loop_;
  os::Job job_;
  std::function<void(const os::JobState&)> done_;
};

}  // namespace

Watch run_job(Loop& loop, const os::Job& job, std::function<void(const os::JobState&)> done) {
  const auto runner = std::make_shared<JobRunner>(loop, job, std::move(done));
  runner->start();
  return Watch([runner] { runner->abandon(); });
}

}  // namespace orcr
