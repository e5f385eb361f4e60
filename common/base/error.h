// The one error type: what a tool prints, a service replies, and the exit code follows from.
#pragma once

#include "common/wire/pack.h"

namespace orcr {

ORCR_ENUM(ErrorCode, invalid_request, server_error, transcript_unavailable, environment_error,
          integration_missing, timeout, blocked, not_found, state_conflict);

// The message names the cause, then the remedy.
struct Error {
  ErrorCode code = ErrorCode::server_error;
  std::string message;
  wire::Object details;
  ORCR_FIELDS(Error, code, message, details);

  template <class T>
  Error with(const std::string& key, const T& value) && {
    details[key] = wire::pack(value);
    return std::move(*this);
  }

  // A detail that is text, or "".
  [[nodiscard]] std::string detail(const std::string& key) const;
};

Error invalid_request(std::string_view reason, std::string message);
Error server_error(std::string_view cause, std::string message);
Error environment_error(std::string_view cause, std::string message);
Error state_conflict(std::string_view reason, std::string message);
Error not_found(std::string message);

// Whether its cause may pass without a change to the request, as a full disk does.
inline bool is_outage(const Error& error) { return error.details.contains("outage"); }

// "cannot ACTION: " and the words for errno, as `server_error`/`io`.
Error system_error(const std::string& action);

int exit_code_of(ErrorCode code);

// "CODE: MESSAGE (DETAILS)"
std::string describe(const Error& error);

}  // namespace orcr
