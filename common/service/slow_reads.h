// Answers slow requests that only read on threads, a few at a time. The rest wait their turn, so that a flood
// of them claims neither threads nor memory.
#pragma once

#include <malloc.h>

#include "common/service/reply.h"
#include "common/service/turns.h"

namespace orcr {

class SlowReads {
 public:
  static constexpr unsigned kAtOnce = 4;

  explicit SlowReads(Loop& loop) : loop_(&loop), turns_(loop, kAtOnce) {}

  // As Loop::offload, but neither is run if the caller has left by its turn.
  template <class Response, class Work, class Then>
  void run(const Reply<Response>& reply, Work work, Then done) {
    turns_.take([this, reply, work = std::move(work), done = std::move(done)](const Action& end) {
      if (!reply.is_open()) return end();
      loop_->offload(work, [this, done = done, end](auto result) mutable {
        done(std::move(result));
        // A long list leaves its room in the heap, which is given back once no more are asked for.
        quiet_ = loop_->after(seconds(1), [] { malloc_trim(0); });
        end();
      });
    });
  }

  // For work that gives the answer itself.
  template <class Response, class Work>
  void run(const Reply<Response>& reply, Work work) {
    run(reply, std::move(work), reply);
  }

 private:
  Loop* loop_;
  Turns turns_;
  Watch quiet_;
};

}  // namespace orcr
