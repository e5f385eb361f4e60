// From what a caller typed to the agents it means. See orcr-agent(1), NAMES.
#pragma once

#include "common/service/reply.h"
#include "services/agents/records.h"

namespace orcr::agents {

class Selector {
 public:
  // With `as_of`, the agents are those that it would have meant then: a request that is tried again must not
  // find others.
  template <class Request>
  Selector(Records& records, const Request& request, std::optional<Timestamp> as_of = {})
      : Selector(records, request.caller_id, request.caller_path, as_of) {}

  [[nodiscard]] const std::string& scope() const { return scope_; }
  // The calling agent, if the caller is one.
  [[nodiscard]] const RecordPtr& caller() const { return caller_; }

  // A wildcard is refused.
  Result<RecordPtr> one(const std::string& target);
  // By path, without repeats. Targets that match nothing are passed over, unless all do.
  Result<std::vector<RecordPtr>> many(const Strings& targets);
  struct Listed {
    std::vector<RecordPtr> records;      // By path. Of a pattern, only those that have not ended.
    std::optional<std::string> pattern;  // In its absolute form. Unset if a uuid was given.
  };
  Result<Listed> listed(const std::string& given);

 private:
  Selector(Records& records, const std::optional<std::string>& caller_id,
           const std::optional<std::string>& caller_path, std::optional<Timestamp> as_of);
  Result<RecordPtr> by_uuid_prefix(const std::string& prefix);
  std::vector<RecordPtr> matching(const std::string& pattern);

  Records& records_;
  RecordPtr caller_;
  std::string scope_;
  std::optional<Timestamp> as_of_;
};

template <class Response>
std::optional<Timestamp> first_try_of(const Reply<Response>& reply) {
  return reply.retried() ? std::optional(reply.sent_at()) : std::nullopt;
}

}  // namespace orcr::agents
