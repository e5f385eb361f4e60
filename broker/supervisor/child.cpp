#include "broker/supervisor/child.h"

#include <csignal>

#include "broker/supervisor/backoff.h"
#include "common/service/log.h"

namespace orcr::supervisor {
namespace {

constexpr Duration kStartLimit = seconds(60);
constexpr Duration kStopLimit = seconds(2);

}  // namespace

Child::Child(Loop& loop, std::string name, os::Command command, Action changed)
    : loop_(loop),
      command_(std::move(command)),
      changed_(std::move(changed)),
      status_{.name = std::move(name)} {}

void Child::start() {
  intent_ = Intent::run;
  was_ready_ = false;
  started_at_ = awake_ms();
  const auto process = os::spawn(command_);
  if (!process) {
    timer_ = loop_.after(millis(0), [this, why = process.error().message] { on_exit({.code = 127}, why); });
    return;
  }
  status_.pid = process->pid;
  timer_ = loop_.after(kStartLimit, [this] { kill_as_hung(); });
  exit_ = loop_.on_exit(*process, [this, process = *process] {
    const os::Exit exit = os::reap(process);
    on_exit(exit, "it ended with " + to_string(exit));
  });
}

void Child::on_exit(os::Exit exit, const std::string& how) {
  status_.pid.reset();
  timer_ = {};
  if (intent_ != Intent::stop) {
    failures_ = intent_ == Intent::replace
                    ? 0
                    : failures_after(failures_, {was_ready_, millis(awake_ms() - started_at_), exit});
    const Duration delay = restart_delay(failures_);
    status_.state = delay.ms == 0 ? ServiceState::restarting : ServiceState::failed;
    status_.error = how;
    ++status_.restarts;
    log::warning("restarting {}{}: {}", status_.name, delay.ms == 0 ? "" : " in " + to_string(delay),
                 intent_ == Intent::replace ? "as asked" : how);
    if (delay.ms == 0) {
      start();
    } else {
      timer_ = loop_.after(delay, [this] { start(); });
    }
  }
  changed_();
}

void Child::terminate(int signal) {
  timer_ = {};
  if (!status_.pid) return;
  kill(*status_.pid, signal);
  kill(*status_.pid, SIGCONT);
  timer_ = loop_.after(kStopLimit, [this] { kill_as_hung(); });
}

void Child::replace(os::Command command, int signal) {
  command_ = std::move(command);
  intent_ = Intent::replace;
  failures_ = 0;
  status_.state = ServiceState::restarting;
  terminate(signal);
  if (!status_.pid) start();
}

void Child::stop(int signal) {
  intent_ = Intent::stop;
  terminate(signal);
}

void Child::mark_ready() {
  if (intent_ != Intent::run || !status_.pid) return;
  was_ready_ = true;
  timer_ = {};
  status_.state = ServiceState::running;
  status_.error.reset();
}

void Child::mark_failed() {
  mark_ready();
  status_.state = ServiceState::failed;
  status_.error = "it could not start; see: orcr server logs";
}

void Child::kill_as_hung() {
  if (!status_.pid) return;
  log::error("{} does not answer, and is killed", status_.name);
  kill(*status_.pid, SIGKILL);
}

}  // namespace orcr::supervisor
