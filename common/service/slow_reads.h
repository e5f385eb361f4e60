// Answers slow requests that only read on threads, a few at a time. The rest wait their turn, so that a flood
// of them claims neither threads nor memory.
#pragma once

#include <malloc.h>

#include <deque>

#include "common/service/loop.h"
#include "common/service/reply.h"

namespace orcr {

class SlowReads {
 public:
  static constexpr int kAtOnce = 4;

  explicit SlowReads(Loop& loop) : loop_(&loop) {}

  // As Loop::offload, but neither is run if the caller has left by its turn.
  template <class Response, class Work, class Then>
  void run(const Reply<Response>& reply, Work work, Then done) {
    waiting_.emplace_back([this, reply, work = std::move(work), done = std::move(done)] {
      if (!reply.is_open()) return;
      ++running_;
      loop_->offload(work, [this, done = done](auto result) mutable {
        --running_;
        done(std::move(result));
        // A long list leaves its room in the heap, which is given back once no more are asked for.
        quiet_ = loop_->after(seconds(1), [] { malloc_trim(0); });
        start_next();
      });
    });
    start_next();
  }

  // For work that gives the answer itself.
  template <class Response, class Work>
  void run(const Reply<Response>& reply, Work work) {
    run(reply, std::move(work), reply);
  }

 private:
  void start_next() {
    while (running_ < kAtOnce && !waiting_.empty()) {
      const Action next = std::move(waiting_.front());
      waiting_.pop_front();
      next();
    }
  }

  Loop* loop_;
  std::deque<Action> waiting_;
  int running_ = 0;
  Watch quiet_;
};

}  // namespace orcr
