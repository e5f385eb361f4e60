#include "broker/router/router.h"

#include <algorithm>

#include "common/wire/node.h"

namespace orcr::broker {

using bus::FrameType;

Router::Router(const Strings& expected, Outputs outputs, int64_t now)
    : outputs_(std::move(outputs)), next_ping_(now + bus::kHeartbeat.ms) {
  for (const std::string& name : expected) services_[name];
}

void Router::on_frame(const bus::Peer& from, Result<bus::Frame> frame, int64_t now) {
  if (!frame) {
    outputs_.send(bus::reply_frame("", frame.error()), from);
    return;
  }
  const std::string id = frame->header.id;
  const auto open = open_.find(id);
  switch (frame->header.type) {
    case FrameType::request: on_request(from, std::move(*frame), now); break;
    case FrameType::hello: on_hello(from, *frame, now); break;
    case FrameType::reply:
      if (open != open_.end() && is_serving(open->second.server, from)) finish(id, *frame);
      break;
    case FrameType::cancel:
      if (open != open_.end() && open->second.client.id == from.id) cancel(id);
      break;
    case FrameType::pong:
      for (auto& [name, service] : services_) {
        if (is_serving(name, from)) service.pings_unanswered = 0;
      }
      break;
    default:
      outputs_.send(bus::reply_frame(
                        id, invalid_request("bad_frame",
                                            "the header has no type that the broker takes; see orcr-bus(7)")),
                    from);
  }
}

void Router::on_request(const bus::Peer& from, bus::Frame frame, int64_t now) {
  const std::string id = frame.header.id;
  const auto refuse = [&](Error error) { outputs_.send(bus::reply_frame(id, std::move(error)), from); };
  if (id.empty() || id.size() > 512)
    return refuse(invalid_request("bad_frame", "a request needs an id of 1 to 512 bytes; see orcr-bus(7)"));
  if (frame.header.method.empty())
    return refuse(invalid_request("missing_method", "the request names no method; give one"));
  if (frame.body.size() > bus::kMaxRequestBytes)
    return refuse(bus::too_large(frame.body.size(), bus::kMaxRequestBytes));
  if (const Status counted = wire::check_value_count(frame.body); !counted) return refuse(counted.error());

  if (const auto repeated = open_.find(id); repeated != open_.end()) {
    open_by_fd_[repeated->second.client.fd].erase(id);
    open_by_fd_[from.fd].insert(id);
    repeated->second.client = from;
    return;
  }
  if (open_.size() >= kMaxOpenRequests || open_bytes_ + frame.body.size() > kMaxOpenBytes) {
    return refuse(
        server_error("server_busy", "too many requests are waiting; try again when some have finished")
            .with("outage", "service"));
  }
  open_bytes_ += frame.body.size();
  open_by_fd_[from.fd].insert(id);
  dispatch(open_[id] = {.request = std::move(frame), .client = from, .arrival = ++arrivals_, .since = now},
           now);
}

void Router::on_hello(const bus::Peer& from, const bus::Frame& frame, int64_t now) {
  const std::string& name = frame.header.service;
  const auto hello = wire::unpack<bus::Hello>(frame.body);
  if (!hello || name.empty()) {
    outputs_.send(
        bus::reply_frame(
            frame.header.id,
            invalid_request("bad_frame", "a hello needs a service and a list of methods; see orcr-bus(7)")),
        from);
    return;
  }
  if (!is_serving(name, from)) take_back(name, now);
  services_[name] = {.peer = from, .methods = hello->methods, .failed = frame.header.failed};
  methods_.clear();
  for (const auto& [each, service] : services_) {
    for (const std::string& method : service.methods.value_or(Strings())) methods_.emplace(method, each);
    if (service.peer && (each == name || name == kSupervisor))
      notify(service.failed ? "failed" : "ready", each);
  }
  for (const auto& [arrival, id] : std::exchange(held_, {})) dispatch(open_.at(id), now);
}

void Router::on_disconnect(int fd, int64_t now) {
  for (const std::string& id : std::exchange(open_by_fd_[fd], {})) cancel(id);
  for (auto& [name, service] : services_) {
    if (service.peer && service.peer->fd == fd) take_back(name, now);
  }
}

// The service is gone: what it had waits for its successor.
void Router::take_back(const std::string& service, int64_t now) {
  services_[service].peer.reset();
  Strings poisonous;
  for (auto& [id, open] : open_) {
    if (open.server != service) continue;
    open.crashes = now - open.since < 200 && !open.request.header.patient ? open.crashes + 1 : 0;
    if (open.crashes >= kMaxCrashes) poisonous.push_back(id);
    open.request.header.retried = true;
    open.server.clear();
    open.since = now;
    held_[open.arrival] = id;
    next_expiry_ = std::min(next_expiry_, now + kHold.ms);
  }
  for (const std::string& id : poisonous) {
    fail(id, server_error("service_crashed",
                          "the " + service + " service keeps crashing on this request; see: orcr server logs")
                 .with("outage", "service"));
  }
}

std::optional<std::string> Router::service_for(const bus::Header& request) const {
  if (!request.service.empty())
    return services_.contains(request.service) ? std::optional(request.service) : std::nullopt;
  auto offered = methods_.find(request.method);
  if (offered == methods_.end())
    offered = methods_.find(request.method.substr(0, request.method.find('.')) + ".*");
  return offered == methods_.end() ? std::nullopt : std::optional(offered->second);
}

void Router::dispatch(Open& open, int64_t now) {
  const bus::Header& header = open.request.header;
  const auto name = service_for(header);
  const auto has_spoken = [](const auto& entry) { return entry.second.methods.has_value(); };
  if (!name && std::ranges::all_of(services_, has_spoken)) {
    return fail(header.id, invalid_request("unknown_method",
                                           "no service offers " + header.method + "; see: orcr api schema"));
  }
  const auto peer = name ? services_[*name].peer : std::nullopt;
  if (name && peer && outputs_.send(open.request, *peer)) {
    open.server = *name;
    open.since = now;
  } else {
    held_[open.arrival] = header.id;
    next_expiry_ = std::min(next_expiry_, open.since + kHold.ms);
  }
}

void Router::cancel(const std::string& id) {
  const std::string& server = open_.at(id).server;
  if (const auto peer = server.empty() ? std::nullopt : services_[server].peer) {
    outputs_.send({{.type = FrameType::cancel, .id = id}, {}}, *peer);
  }
  forget(id);
}

void Router::finish(const std::string& id, const bus::Frame& reply) {
  outputs_.send(reply, open_.at(id).client);
  forget(id);
}

void Router::fail(const std::string& id, Error error) { finish(id, bus::reply_frame(id, std::move(error))); }

void Router::forget(const std::string& id) {
  const auto entry = open_.extract(id);
  const Open& open = entry.mapped();
  open_bytes_ -= open.request.body.size();
  open_by_fd_[open.client.fd].erase(entry.key());
  held_.erase(open.arrival);
}

void Router::fail_all(const Error& error) {
  while (!open_.empty()) fail(std::string(open_.begin()->first), error);
}

int64_t Router::on_time(int64_t now) {
  if (now >= next_ping_) {
    next_ping_ = now + bus::kHeartbeat.ms;
    ping_all();
  }
  if (now >= next_expiry_) {
    next_expiry_ = INT64_MAX;
    for (const auto& [arrival, id] : std::map(held_)) {
      const Open& open = open_.at(id);
      if (open.request.header.patient) continue;
      if (now < open.since + kHold.ms) {
        next_expiry_ = std::min(next_expiry_, open.since + kHold.ms);
      } else {
        fail(id, environment_error("server_unreachable", "the service for " + open.request.header.method +
                                                             " is down; see: orcr server status")
                     .with("outage", "service"));
      }
    }
  }
  return std::min(next_ping_, next_expiry_);
}

void Router::ping_all() {
  notify("heartbeat", "");
  for (auto& [name, service] : services_) {
    if (!service.peer) continue;
    if (++service.pings_unanswered <= kMissedPings) {
      outputs_.send({{.type = FrameType::ping}, {}}, *service.peer);
    } else if (name == kSupervisor) {
      outputs_.kill_supervisor();
    } else {
      notify("hung", name);
    }
  }
}

void Router::notify(std::string_view what, const std::string& service) {
  const auto supervisor = services_.find(kSupervisor);
  if (supervisor == services_.end()) return;
  if (const auto& peer = supervisor->second.peer) {
    outputs_.send({{.type = FrameType::notice, .method = std::string(what), .service = service}, {}}, *peer);
  }
}

bool Router::is_serving(const std::string& service, const bus::Peer& peer) const {
  const auto found = services_.find(service);
  return found != services_.end() && found->second.peer.value_or(bus::Peer{}).id == peer.id;
}

}  // namespace orcr::broker
