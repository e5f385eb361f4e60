#include "common/os/poller.h"

#include <sys/epoll.h>
#include <sys/socket.h>

namespace orcr::os {

Poller::Poller() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {}

void Poller::want(int fd, bool read, bool write) {
  epoll_event event{.events = (read ? EPOLLIN : 0U) | (write ? EPOLLOUT : 0U), .data = {.fd = fd}};
  if (epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, fd, &event) < 0)
    epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event);
}

std::vector<Poller::Ready> Poller::take_ready() {
  std::array<epoll_event, 128> events{};
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), 0);
  std::vector<Ready> ready;
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    ready.push_back(
        {event.data.fd, (event.events & EPOLLIN) != 0, (event.events & (EPOLLHUP | EPOLLERR)) != 0});
  }
  return ready;
}

Fd accept_from(const Fd& listener) {
  return Fd(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

}  // namespace orcr::os
