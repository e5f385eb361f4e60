// One running herdr server, through its socket. Every call blocks.
#pragma once

#include "common/os/process.h"
#include "common/wire/node.h"

namespace orcr::herdr {

inline constexpr int kOldestProtocol = 19;  // herdr 0.8.0.

// A value in a request: `{{"pane_id", id}, {"focus", false}}`.
struct Param : wire::Raw {
  template <class T>
  Param(const T& value) : Raw(wire::pack(value)) {}
};
using Params = std::initializer_list<std::pair<const char*, Param>>;
wire::Object object_of(Params params);

class Api {
 public:
  // Where no server answers, this and every call is `environment_error`/`herdr_unreachable`.
  static Result<Api> greet(const Path& socket);

  // The whole reply. A refusal is `server_error`/`herdr_error`, with `herdr_code`. Nothing is sent to any
  // server but the one greeted: its successor has shells under the same pane ids.
  Result<wire::Document> call(std::string_view method, Params params = {}) const;

  [[nodiscard]] bool is_running() const { return os::is_alive(server_); }
  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] int protocol() const { return protocol_; }

 private:
  Path socket_;
  os::ProcessId server_;
  std::string version_;
  int protocol_ = 0;
};

inline bool is_unreachable(const Error& error) { return error.detail("cause") == "herdr_unreachable"; }

}  // namespace orcr::herdr
