// orcr-broker: routes requests to the services that offer them. It keeps nothing.
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "broker/router/router.h"
#include "common/bus/server_control.h"
#include "common/os/resources.h"

namespace orcr::broker {
namespace {

constexpr int kOrphaned = SIGUSR2;

// Returns the signal that ends it.
int route(bus::Socket& socket, Router& router, int signals) {
  const auto take_breaks = [&] {
    while (const auto broken = socket.next_break()) router.on_disconnect(broken->fd, awake_ms());
  };
  while (true) {
    const bool signalled =
        socket.wait(std::max<int64_t>(0, router.on_time(awake_ms()) - awake_ms()), signals);
    std::vector<bus::Received> batch;
    while (auto received = batch.size() < 256 ? socket.receive() : std::nullopt)
      batch.push_back(std::move(*received));
    // A dying service's last replies count, so they come before the breaks. The rest come after: they may be
    // from a new connection that was given an ended one's descriptor.
    const auto is_reply = [](const bus::Received& each) {
      return each.frame && each.frame->header.type == bus::FrameType::reply;
    };
    const auto others = std::stable_partition(batch.begin(), batch.end(), is_reply);
    const auto take = [&](bus::Received& each) {
      router.on_frame(each.from, std::move(each.frame), awake_ms());
    };
    std::for_each(batch.begin(), others, take);
    take_breaks();
    std::for_each(others, batch.end(), take);

    signalfd_siginfo caught{};
    if (signalled && read(signals, &caught, sizeof caught) > 0) return static_cast<int>(caught.ssi_signo);
  }
}

int run(const Strings& services) {
  sigset_t ending{};
  for (const int signal : {SIGTERM, SIGINT, kOrphaned}) sigaddset(&ending, signal);
  sigprocmask(SIG_BLOCK, &ending, nullptr);
  const os::Fd signals(signalfd(-1, &ending, SFD_CLOEXEC));
  prctl(PR_SET_PDEATHSIG, kOrphaned);
  os::become_server();

  bus::Socket socket(bus::kListenerFd);
  Router router(services,
                {.send = [&](const bus::Frame& frame, const bus::Peer& to) { return socket.send(frame, to); },
                 .kill_supervisor = [supervisor = getppid()] { kill(supervisor, SIGKILL); }},
                awake_ms());
  const auto supervisor = os::identify(getppid());
  const int signal = route(socket, router, signals.get());

  if (signal == kOrphaned) {
    // The signal comes as the supervisor's first thread dies; its lock goes with the last.
    if (supervisor) os::await_exit(*supervisor);
    const auto home = Home::open();
    _exit(home && bus::start_server(*home) ? 0 : 1);
  }
  if (signal == SIGTERM) router.fail_all(bus::stopped_error());
  socket.drain_and_close();
  return 0;
}

}  // namespace
}  // namespace orcr::broker

int main(int argc, char** argv) { return orcr::broker::run({argv + 1, argv + argc}); }
