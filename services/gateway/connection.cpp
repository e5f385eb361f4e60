#include "services/gateway/connection.h"

#include <unistd.h>

#include "common/protocol/server.h"
#include "services/gateway/snapshot.h"

namespace orcr::gateway {
namespace {

Error wrong_protocol(wire::Node declared) {
  return environment_error(
             "unsupported_version",
             fmt::format("this server speaks protocol {0}; put \"protocol\": {0} in each request",
                         kProtocolVersion))
      .with("declared_protocol", declared.raw())
      .with("server_protocol", kProtocolVersion);
}

}  // namespace

Connection::Connection(Service& service, os::Poller& poller, os::Fd socket, Action close)
    : service_(service), poller_(poller), socket_(std::move(socket)), close_(std::move(close)) {}

void Connection::on_ready(const os::Poller::Ready& ready) {
  if (ready.readable) {
    std::array<char, 65536> chunk;  // NOLINT(*-member-init): read() fills it.
    const ssize_t count = read(socket_.get(), chunk.data(), chunk.size());
    if (count > 0) input_.append(chunk.data(), count);
    input_ended_ = count == 0;
  }
  const auto keep = shared_from_this();
  advance();
  if (ready.hung_up) close_();
}

void Connection::advance() {
  const auto keep = shared_from_this();
  flush();
  while (!answering_ && !is_backed_up() && take_request()) flush();
  for (Subscription& subscription : subscriptions_) {
    if (!subscription.reading && !is_backed_up()) read_events(subscription);
  }
  flush();
  if (input_ended_ && !answering_ && output_.empty() && subscriptions_.empty()) return close_();
  const bool has_room = input_.size() - taken_ <= (answering_ || is_backed_up() ? 65536 : kMaxLineBytes);
  const std::pair wanted(!input_ended_ && has_room, !output_.empty());
  if (std::exchange(wanted_, wanted) != wanted) poller_.want(socket_.get(), wanted.first, wanted.second);
}

void Connection::flush() {
  if (output_.empty()) return;
  if (const ssize_t count = write(socket_.get(), &output_[sent_], output_.size() - sent_); count > 0)
    sent_ += count;
  if (sent_ > output_.size() / 2) output_.erase(0, std::exchange(sent_, 0));
}

bool Connection::take_request() {
  const size_t end = input_.find('\n', std::max(taken_, searched_));
  if (std::min(end, input_.size()) - taken_ > kMaxLineBytes) {
    fail_and_close(invalid_request("frame_too_large", "a line has at most 16 MiB; send less at a time"));
  } else if (end != std::string::npos) {
    const std::string_view line = trim(std::string_view(input_).substr(taken_, end - taken_));
    taken_ = end + 1;
    if (!line.empty()) handle(line);
    return true;
  } else if (input_ended_ && !trim(std::string_view(input_).substr(taken_)).empty()) {
    fail_and_close(
        invalid_request("truncated_frame", "the last line has no end; finish each with a newline"));
  }
  searched_ = input_.erase(0, std::exchange(taken_, 0)).size();
  return false;
}

void Connection::fail_and_close(const Error& error) {
  reply(error);
  input_.clear();
  taken_ = 0;
  input_ended_ = true;
  subscriptions_.clear();
}

void Connection::handle(std::string_view line) {
  const auto request = wire::Document::from_json(line);
  if (!request) return reply(request.error());
  const wire::Node fields = *request;
  answering_ = wire::to_json(fields["id"].raw());
  const std::string method = fields["method"].string();
  if (!fields.is_map())
    return reply(invalid_request("bad_json", "a request is a JSON object; see orcr-socket(7)"));
  if (fields["protocol"].real() != kProtocolVersion) return reply(wrong_protocol(fields["protocol"]));
  if (method.empty())
    return reply(invalid_request("missing_method", "the request names no method; give one"));

  if (method == EventsSubscribe::kMethod.name) {
    const auto params = fields["params"].as<EventsSubscribe>();
    if (!params) return reply(params.error());
    subscribe(params->since_seq, [since = params->since_seq](const std::string& name) {
      return wire::pack(Subscribed{name, since});
    });
  } else if (method == WatchOpen::kMethod.name) {
    take_snapshot(service_, [weak = weak_from_this()](const Result<Snapshot>& snapshot) {
      const auto self = weak.lock();
      if (self && snapshot) {
        self->subscribe(snapshot->snapshot_seq, [state = *snapshot](const std::string& name) {
          return wire::pack(WatchOpened{name, state.snapshot_seq, state});
        });
      } else if (self) {
        self->reply(snapshot.error());
        self->advance();
      }
    });
  } else if (method == ServerStop::kMethod.name) {
    reply(wire::pack(ServerState{"stopping"}));  // First, as the gateway is among what stops.
    service_.tell(ServerStop{});
  } else {
    forward(method, fields["params"]);
  }
}

void Connection::forward(const std::string& method, wire::Node params) {
  call_ = service_.ask_raw(method, params.raw(), {.patient = false},
                           [this](const Result<std::string_view>& body) {
                             reply(body ? Result<wire::Raw>(wire::Raw{std::string(*body)}) : body.error());
                             advance();
                           });
}

// The cursor is tried first, so that a bad one is the request's error and not the stream's.
void Connection::subscribe(int64_t since, const std::function<wire::Raw(const std::string&)>& result) {
  call_ = service_.ask(
      JournalRead{.since = since},
      [=, this](const Result<JournalPage>& page) {
        if (!page || subscriptions_.size() >= kMaxSubscriptions) {
          reply(page ? server_error("server_busy", "a connection has at most 64 subscriptions; open another")
                     : page.error());
        } else {
          subscriptions_.push_back({fmt::format("sub-{}", ++subscriptions_made_), since, {}});
          reply(result(subscriptions_.back().name));
        }
        advance();
      },
      {.patient = false});
}

void Connection::read_events(Subscription& subscription) {
  subscription.reading = service_.ask(
      JournalRead{.since = subscription.cursor, .wait = true},
      [this, &subscription](const Result<JournalPage>& page) {
        subscription.reading = {};
        if (page) {
          subscription.cursor = page->cursor;
          for (const JournalEntry& entry : page->entries)
            send_event(subscription.name, entry.seq, flattened(entry));
        } else {
          wire::Object closing = page.error().details;
          closing["kind"] = wire::pack(closing.contains("oldest_seq") ? "cursor_expired" : "server_stopping");
          send_event(subscription.name, 0, closing);
          subscriptions_.remove_if([&](const Subscription& each) { return &each == &subscription; });
        }
        advance();
      });
}

void Connection::reply(const Result<wire::Raw>& result) {
  output_ += R"({"id":)" + std::exchange(answering_, {}).value_or("null");
  output_ += result ? R"(,"ok":true,"result":)" + wire::to_json(*result)
                    : R"(,"ok":false,"error":)" + wire::to_json(result.error());
  output_ += "}\n";
}

void Connection::send_event(const std::string& subscription, int64_t seq, const wire::Object& event) {
  output_ +=
      fmt::format(R"({{"subscription":"{}","seq":{},"event":{}}})", subscription, seq, wire::to_json(event)) +
      "\n";
}

void Connection::say_goodbye() {
  if (answering_)
    reply(
        environment_error("server_unreachable",
                          "the server is stopping; connect again, and see whether the request took effect"));
  for (const Subscription& subscription : subscriptions_)
    send_event(subscription.name, 0, {{"kind", wire::pack("server_stopping")}});
  flush();
}

}  // namespace orcr::gateway
