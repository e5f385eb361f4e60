#include "common/service/loop.h"

#include <sys/timerfd.h>
#include <uv.h>

#include <list>
#include <mutex>
#include <thread>

namespace orcr {
namespace {

// A libuv handle with its callback. libuv frees it on a later pass, so a callback may drop its own Watch.
template <class Native, class Callback = Action>
struct Handle {
  Native native{};
  Callback callback;
  os::Fd owned;

  static Handle* make(Callback callback) {
    auto* handle = new Handle{.callback = std::move(callback)};
    handle->native.data = handle;
    return handle;
  }

  static Handle& of(void* native) { return *static_cast<Handle*>(static_cast<uv_handle_t*>(native)->data); }

  void close() {
    auto* base = reinterpret_cast<uv_handle_t*>(&native);
    if (uv_is_closing(base) == 0) uv_close(base, [](uv_handle_t* closed) { delete &of(closed); });
  }

  Watch watch() {
    return Watch([this] { close(); });
  }
};

// For a handle that fires once. It closes itself then, and its Watch, which may be detached, does no more.
template <class Native>
Watch once(Handle<Native>* handle) {
  const auto open = std::make_shared<bool>(true);
  const auto close = [handle, open] {
    if (std::exchange(*open, false)) handle->close();
  };
  handle->callback = [close, action = std::move(handle->callback)] {
    close();
    action();
  };
  return Watch(close);
}

Handle<uv_poll_t>* poll_handle(uv_loop_t* loop, int fd, int events, Action action) {
  auto* handle = Handle<uv_poll_t>::make(std::move(action));
  if (const int failure = uv_poll_init(loop, &handle->native, fd); failure < 0) {
    throw std::runtime_error(std::string("cannot watch a descriptor: ") + uv_strerror(failure));
  }
  uv_poll_start(&handle->native, events,
                [](uv_poll_t* poll, int, int) { Handle<uv_poll_t>::of(poll).callback(); });
  return handle;
}

Watch once_readable(uv_loop_t* loop, os::Fd fd, Action action) {
  auto* handle = poll_handle(loop, fd.get(), UV_READABLE, std::move(action));
  handle->owned = std::move(fd);
  return once(handle);
}

}  // namespace

struct Loop::State {
  uv_loop_t loop{};
  uv_async_t wake{};
  uv_prepare_t prepare{};
  std::list<Action> before_sleep;
  std::mutex mutex;
  std::vector<Action> posted;

  void run_posted() {
    std::vector<Action> actions;
    {
      const std::scoped_lock lock(mutex);
      actions.swap(posted);
    }
    for (const Action& action : actions) action();
  }

  void run_before_sleep() {
    before_sleep.remove_if([](const Action& action) { return !action; });
    for (const Action& action : before_sleep) {
      if (const Action kept = action) kept();
    }
  }
};

Loop::Loop() : state_(std::make_unique<State>()) {
  if (const int failure = uv_loop_init(&state_->loop); failure < 0) {
    throw std::runtime_error(std::string("cannot make an event loop: ") + uv_strerror(failure));
  }
  state_->loop.data = state_.get();
  uv_async_init(&state_->loop, &state_->wake,
                [](uv_async_t* wake) { static_cast<State*>(wake->loop->data)->run_posted(); });
  uv_prepare_init(&state_->loop, &state_->prepare);
  uv_prepare_start(&state_->prepare, [](uv_prepare_t* prepare) {
    static_cast<State*>(prepare->loop->data)->run_before_sleep();
  });
}

Loop::~Loop() {
  const auto close = [](uv_handle_t* handle, void*) {
    if (uv_is_closing(handle) == 0) uv_close(handle, nullptr);
  };
  uv_walk(&state_->loop, close, nullptr);
  uv_run(&state_->loop, UV_RUN_NOWAIT);
  uv_loop_close(&state_->loop);
}

void Loop::run() { uv_run(&state_->loop, UV_RUN_DEFAULT); }
void Loop::stop() { uv_stop(&state_->loop); }

Watch Loop::after(Duration delay, Action action) {
  auto* handle = Handle<uv_timer_t>::make(std::move(action));
  uv_timer_init(&state_->loop, &handle->native);
  uv_update_time(&state_->loop);
  // At least 1, or a timer that sets itself again would keep libuv from ever looking at anything else.
  uv_timer_start(
      &handle->native, [](uv_timer_t* timer) { Handle<uv_timer_t>::of(timer).callback(); },
      std::max<int64_t>(1, delay.ms), 0);
  return once(handle);
}

Watch Loop::at(Timestamp time, Action action) {
  os::Fd timer(timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC));
  time = std::max<Timestamp>(time, 1);  // Zero would disarm it.
  const itimerspec when{.it_value = {time / 1000, time % 1000 * 1'000'000}};
  timerfd_settime(timer.get(), TFD_TIMER_ABSTIME, &when, nullptr);
  return once_readable(&state_->loop, std::move(timer), std::move(action));
}

Watch Loop::on_readable(int fd, Action action) {
  return poll_handle(&state_->loop, fd, UV_READABLE, std::move(action))->watch();
}
Watch Loop::on_writable(int fd, Action action) {
  return poll_handle(&state_->loop, fd, UV_WRITABLE, std::move(action))->watch();
}

Watch Loop::on_signal(int signal, Action action) {
  auto* handle = Handle<uv_signal_t>::make(std::move(action));
  uv_signal_init(&state_->loop, &handle->native);
  uv_signal_start(
      &handle->native, [](uv_signal_t* caught, int) { Handle<uv_signal_t>::of(caught).callback(); }, signal);
  return handle->watch();
}

Result<Watch> Loop::on_change(const Path& path, std::function<void(std::string_view name)> action) {
  using Watcher = Handle<uv_fs_event_t, std::function<void(std::string_view)>>;
  auto* handle = Watcher::make(std::move(action));
  uv_fs_event_init(&state_->loop, &handle->native);
  Watch watch = handle->watch();
  const auto changed = [](uv_fs_event_t* event, const char* name, int, int) {
    Watcher::of(event).callback(name != nullptr ? name : "");
  };
  if (const int failure = uv_fs_event_start(&handle->native, changed, path.c_str(), 0); failure < 0) {
    errno = -failure;
    return system_error("watch " + path.string());
  }
  return watch;
}

Watch Loop::on_exit(os::ProcessId process, Action action) {
  os::Fd handle = os::open_process(process);
  if (handle) return once_readable(&state_->loop, std::move(handle), std::move(action));
  if (os::is_alive(process)) throw std::runtime_error("cannot watch a process");
  return after(millis(0), std::move(action));
}

// The newest runs first, so the runtime, which came first, sends what the others have queued.
Watch Loop::before_sleep(Action action) {
  Action& slot = state_->before_sleep.emplace_front(std::move(action));
  return Watch([&slot] { slot = {}; });
}

void Loop::soon(Action action) {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->posted.push_back(std::move(action));
  }
  uv_async_send(&state_->wake);
}

void Loop::on_thread(Action work, Action done) {
  std::thread([this, work = std::move(work), done = std::move(done)]() mutable {
    work();
    // What the work holds is let go on the loop's thread, like everything else.
    soon([work = std::move(work), done = std::move(done)] { done(); });
  }).detach();
}

}  // namespace orcr
