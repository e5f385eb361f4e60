#include "common/bus/frame.h"

#include <fmt/format.h>

#include "common/base/random.h"
#include "common/wire/node.h"

namespace orcr::bus {

Error too_large(size_t bytes, size_t limit) {
  return invalid_request(
      "frame_too_large",
      fmt::format("a message of {} bytes is over the limit of {} MiB; send or ask for less at a time", bytes,
                  limit >> 20U));
}

Result<Frame> request_frame(Header header, wire::Raw body) {
  if (body.bytes.size() > kMaxRequestBytes) return too_large(body.bytes.size(), kMaxRequestBytes);
  header.type = FrameType::request;
  header.sent_at = now();
  if (header.id.empty()) header.id = new_uuid();
  return Frame{std::move(header), std::move(body.bytes)};
}

Frame reply_frame(std::string id, Result<wire::Raw> result) {
  if (result && result->bytes.size() > kMaxReplyBytes)
    result = too_large(result->bytes.size(), kMaxReplyBytes);
  return {{.type = FrameType::reply, .id = std::move(id), .failed = !result},
          result ? std::move(result->bytes) : wire::pack(result.error()).bytes};
}

Result<std::string_view> outcome_of(const Frame& reply) {
  if (reply.header.failed) return ORCR_TRY(wire::unpack<Error>(reply.body));
  return std::string_view(reply.body);
}

}  // namespace orcr::bus
