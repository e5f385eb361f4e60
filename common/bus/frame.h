// What travels on the bus: a header and a body, each one msgpack value. See orcr-bus(7).
#pragma once

#include "common/protocol/method.h"

namespace orcr::bus {

inline constexpr size_t kMaxRequestBytes = size_t{16} << 20;
inline constexpr size_t kMaxReplyBytes = size_t{256} << 20;
inline constexpr Duration kHeartbeat = seconds(10);

ORCR_ENUM(FrameType, unknown, request, reply, cancel, hello, ping, pong, notice);

struct Header {
  FrameType type = FrameType::unknown;
  std::string id;
  std::string method;  // For a notice: ready, failed, hung or heartbeat.
  std::string
      service;  // The one that a request is for, if it matters; that says hello; that a notice is about.
  Timestamp sent_at = 0;
  bool retried = false;
  bool patient = false;  // Hold the request however long its service is down.
  bool failed = false;   // The reply's body is an Error; the service that says hello could not start.
  ORCR_FIELDS(Header, type, id, method, service, sent_at, retried, patient, failed);
};

struct Hello {
  Strings methods;  // "family.*" stands for any method of that family which no one offers by name.
  ORCR_FIELDS(Hello, methods);
};

struct Frame {
  Header header;
  std::string body;
};

// A request whose `id` is empty is given a new one.
Result<Frame> request_frame(Header header, wire::Raw body);
Frame reply_frame(std::string id, Result<wire::Raw> result);
// A reply's body, or the error that it carries.
Result<std::string_view> outcome_of(const Frame& reply);

Error too_large(size_t bytes, size_t limit);

}  // namespace orcr::bus
