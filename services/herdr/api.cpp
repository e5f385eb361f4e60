#include "services/herdr/api.h"

#include <fmt/format.h>
#include <unistd.h>

#include "common/os/socket.h"

namespace orcr::herdr {
namespace {

constexpr Duration kPatience = seconds(10);

Error unreachable(const std::string& why) {
  return environment_error("herdr_unreachable",
                           "herdr does not answer: " + why + "; see: herdr session list");
}

Result<std::string> read_reply(const os::Fd& connection, std::string_view method) {
  std::string line;
  std::array<char, 16384> chunk{};
  while (!line.ends_with('\n')) {
    const ssize_t count = read(connection.get(), chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0 && errno == EAGAIN) {
      return server_error("herdr_error", fmt::format("herdr took over {} to answer {}; restart its session",
                                                     to_string(kPatience), method))
          .with("herdr_code", "timeout");
    }
    if (count <= 0) return unreachable("it has closed the connection");
    line.append(chunk.data(), count);
  }
  return line;
}

// `server` is the pid that must be listening; if it is 0, it becomes the one that is.
Result<wire::Document> exchange(const Path& socket, int& server, std::string_view method, Params params) {
  // Made first: a request that is not there when herdr first reads waits for 100 ms.
  const std::string request =
      wire::to_json(object_of({{"id", "orcr"}, {"method", method}, {"params", object_of(params)}})) + "\n";
  const auto connection = os::connect_to(socket, kPatience);
  if (!connection) return unreachable(connection.error().message);
  const int listening = os::peer_of(*connection);
  if (server != 0 && server != listening) return unreachable("it has been restarted");
  server = listening;
  if (const Status sent = os::write_all(connection->get(), request); !sent)
    return unreachable(sent.error().message);

  const std::string line = ORCR_TRY(read_reply(*connection, method));
  auto reply = wire::Document::from_json(line).value_or(wire::Document());
  if (reply["result"].is_map()) return reply;
  const wire::Node error = reply["error"];
  return server_error("herdr_error",
                      fmt::format("herdr refused {}: {}", method,
                                  error.is_map() ? error["message"].text() : head_of(trim(line), 200)))
      .with("herdr_code", error["code"].string());
}

}  // namespace

wire::Object object_of(Params params) { return {params.begin(), params.end()}; }

Result<Api> Api::greet(const Path& socket) {
  int pid = 0;
  const wire::Document pong = ORCR_TRY(exchange(socket, pid, "ping", {}));
  Api api;
  api.socket_ = socket;
  api.server_ = os::identify(pid).value_or(os::ProcessId{pid});
  api.version_ = pong["result"]["version"].text();
  api.protocol_ = static_cast<int>(pong["result"]["protocol"].integer());
  return api;
}

Result<wire::Document> Api::call(std::string_view method, Params params) const {
  int pid = server_.pid;
  return exchange(socket_, pid, method, params);
}

}  // namespace orcr::herdr
