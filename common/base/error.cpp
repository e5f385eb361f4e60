#include "common/base/error.h"

#include <cerrno>
#include <system_error>

#include "common/base/text.h"
#include "common/wire/node.h"

namespace orcr {

std::string Error::detail(const std::string& key) const {
  const auto found = details.find(key);
  return found == details.end() ? "" : wire::unpack<std::string>(found->second.bytes).value_or("");
}

Error invalid_request(std::string_view reason, std::string message) {
  return Error{ErrorCode::invalid_request, std::move(message)}.with("reason", reason);
}

Error server_error(std::string_view cause, std::string message) {
  return Error{ErrorCode::server_error, std::move(message)}.with("cause", cause);
}

Error environment_error(std::string_view cause, std::string message) {
  return Error{ErrorCode::environment_error, std::move(message)}.with("cause", cause);
}

Error state_conflict(std::string_view reason, std::string message) {
  return Error{ErrorCode::state_conflict, std::move(message)}.with("reason", reason);
}

Error not_found(std::string message) { return {ErrorCode::not_found, std::move(message)}; }

Error system_error(const std::string& action) {
  const int number = errno;
  const std::string message = "cannot " + action + ": " + std::generic_category().message(number);
  const auto outage = [&](std::string_view kind, const char* remedy) {
    return server_error("io", message + "; " + remedy).with("outage", kind);
  };
  switch (number) {
    case ENOSPC:
    case EDQUOT: return outage("disk", "free some disk space");
    case EROFS: return outage("disk", "make it writable");
    case EMFILE:
    case ENFILE: return outage("descriptors", "raise the limit with: ulimit -n");
    case ENOMEM: return outage("memory", "free some memory");
    default: return server_error("io", message);
  }
}

int exit_code_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::environment_error:
    case ErrorCode::integration_missing: return 2;
    case ErrorCode::timeout: return 3;
    case ErrorCode::blocked: return 4;
    case ErrorCode::not_found: return 6;
    case ErrorCode::state_conflict: return 7;
    default: return 1;
  }
}

std::string describe(const Error& error) {
  Strings details;
  for (const auto& [key, value] : error.details) {
    const std::string text = error.detail(key);
    details.push_back(key + "=" + std::string(head_of(text.empty() ? wire::to_json(value) : text, 300)));
  }
  const std::string head = std::string(name_of(error.code)) + ": " + error.message;
  return details.empty() ? head : head + " (" + join(details, ", ") + ")";
}

}  // namespace orcr
