// The way to answer a request later.
#pragma once

#include "common/protocol/method.h"
#include "common/service/loop.h"

namespace orcr {

// A request that has not been answered yet.
struct OpenRequest {
  std::string id;         // The same on every retry, so it can key the work that the request starts.
  Timestamp sent_at = 0;  // Of the first try: what a deadline counts from.
  bool retried = false;   // It may have been seen before, by an earlier life of this service.
  std::function<void(Result<wire::Raw>)> answer;  // Empty once answered or abandoned.
  Action abandoned;
};

// Copies share one request. Only the first answer counts, and an answer after the caller left is dropped.
template <class Response>
class Reply {
 public:
  explicit Reply(std::shared_ptr<OpenRequest> request) : request_(std::move(request)) {}

  void operator()(const Result<Response>& result) const {
    const auto answer = std::exchange(request_->answer, {});
    request_->abandoned = {};
    if (!answer) return;
    if (result) {
      answer(wire::pack(*result));
    } else {
      answer(result.error());
    }
  }

  [[nodiscard]] bool is_open() const { return static_cast<bool>(request_->answer); }
  [[nodiscard]] const std::string& id() const { return request_->id; }
  [[nodiscard]] Timestamp sent_at() const { return request_->sent_at; }
  [[nodiscard]] bool retried() const { return request_->retried; }

  // Runs if the caller cancels or disconnects before the answer.
  void on_abandoned(Action action) const { request_->abandoned = std::move(action); }

 private:
  std::shared_ptr<OpenRequest> request_;
};

}  // namespace orcr
