// The event loop. Everything runs on one thread, but for `offload`.
#pragma once

#include <functional>

#include "common/os/process.h"

namespace orcr {

using Action = std::function<void()>;

// A timer, watcher or outstanding call. Dropping it cancels it, also from within its own callback.
class [[nodiscard]] Watch {
 public:
  Watch() = default;
  explicit Watch(Action cancel) : cancel_(std::move(cancel)) {}
  Watch(Watch&& other) noexcept : cancel_(std::exchange(other.cancel_, {})) {}
  Watch& operator=(Watch&& other) noexcept {
    std::swap(cancel_, other.cancel_);
    return *this;
  }
  ~Watch() {
    if (cancel_) cancel_();
  }

  // Lets it run on without an owner.
  void detach() && { cancel_ = {}; }
  explicit operator bool() const { return static_cast<bool>(cancel_); }

 private:
  Action cancel_;
};

class Loop {
 public:
  Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop();

  void run();
  void stop();

  // Once, after that much awake time.
  Watch after(Duration delay, Action action);
  // Once, when the wall clock reaches that time, whatever suspends or clock changes come between.
  Watch at(Timestamp time, Action action);

  // A descriptor takes one of these two at a time. Drop the watch before closing it.
  Watch on_readable(int fd, Action action);
  Watch on_writable(int fd, Action action);

  Watch on_signal(int signal, Action action);
  // Each time a file, or any file directly in a folder, changes; with that file's name. It must exist.
  Result<Watch> on_change(const Path& path, std::function<void(std::string_view name)> action);
  // Once, when any process has exited; soon, if it already has. It does not reap.
  Watch on_exit(os::ProcessId process, Action action);
  // Each time the loop has done what it can, before it sleeps.
  Watch before_sleep(Action action);

  // On the loop's next pass. This alone may be called from any thread.
  void soon(Action action);

  // Runs blocking work on a thread of its own, then `done` with its result on the loop. The work must own
  // what it touches, and must not throw.
  template <class Work, class Then>
  void offload(Work work, Then done) {
    auto result = std::make_shared<std::optional<std::invoke_result_t<Work>>>();
    on_thread([result, work = std::move(work)]() mutable { result->emplace(work()); },
              [result, done = std::move(done)]() mutable { done(std::move(result->value())); });
  }

 private:
  void on_thread(Action work, Action done);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orcr
