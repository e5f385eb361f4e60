#include "common/service/runtime.h"

#include <unistd.h>

#include <csignal>

#include "common/os/resources.h"

namespace orcr {

using bus::FrameType;

constexpr Duration kRefusalLength = seconds(2);

Service::Runtime::Runtime(Service& service, ServiceSpec spec, Home home, Config config)
    : spec(std::move(spec)),
      home(std::move(home)),
      config(std::move(config)),
      service_(service),
      socket_(this->home.bus_socket()) {
  loop.before_sleep([this] { flush(); }).detach();
}

void Service::Runtime::serve() {
  announce();
  std::vector<Watch> watches;
  for (const int fd : socket_.descriptors())
    watches.push_back(loop.on_readable(fd, [this] { read_input(); }));
  loop.run();
  flush();
}

void Service::Runtime::refuse(const Error& error) {
  store.reset();
  offers.clear();
  calls_.clear();
  calls_by_id_.clear();
  outgoing_.clear();
  tainted_ = false;
  failed_ = true;
  std::ignore = std::signal(SIGTERM, SIG_DFL);
  for (const std::string& family : spec.families) offers[family + ".*"];
  announce();
  // Not the loop: what it watches belonged to the wiring that failed.
  const bool may_pass = is_outage(error);
  const int64_t deadline = awake_ms() + kRefusalLength.ms;
  while (!tainted_ && (!may_pass || awake_ms() < deadline)) {
    for (const bus::Frame& frame : std::exchange(outgoing_, {})) socket_.send(frame);
    socket_.wait(may_pass ? std::max<int64_t>(0, deadline - awake_ms()) : -1);
    while (const auto broken = socket_.next_break()) {
      if (broken->kind == bus::Break::Kind::disconnected) announce();
    }
    while (const auto received = socket_.receive()) {
      if (!received->frame) continue;
      const bus::Header& header = received->frame->header;
      if (header.type == FrameType::ping) handle(*received->frame);
      if (header.type != FrameType::request || (may_pass && header.patient)) continue;
      outgoing_.push_back(bus::reply_frame(header.id, error));
      tainted_ = true;
    }
  }
  restart();
}

void Service::Runtime::announce() {
  bus::Hello hello;
  for (const auto& [name, offer] : offers) hello.methods.push_back(name);
  outgoing_.insert(outgoing_.begin(), {{.type = FrameType::hello, .service = spec.name, .failed = failed_},
                                       wire::pack(hello).bytes});
}

void Service::Runtime::read_input() {
  while (const auto broken = socket_.next_break()) {
    if (broken->kind != bus::Break::Kind::disconnected) continue;
    announce();
    for (const auto& [order, call] : calls_) outgoing_.push_back(call.request);
  }
  constexpr int kMostAtOnce = 256;  // Then timers and files get their turn.
  for (int count = 0; count < kMostAtOnce && !tainted_; ++count) {
    const auto received = socket_.receive();
    if (!received) break;
    if (received->frame) handle(*received->frame);
  }
}

void Service::Runtime::handle(const bus::Frame& frame) {
  const bus::Header& header = frame.header;
  if (header.type == FrameType::request) {
    handle_request(frame);
  } else if (header.type == FrameType::reply) {
    // Calls that share an id share the reply. One made by a callback is a new request.
    const int64_t newest = calls_made_;
    while (true) {
      const auto [first, last] = calls_by_id_.equal_range(header.id);
      const auto waiting =
          std::find_if(first, last, [&](const auto& entry) { return entry.second <= newest; });
      if (waiting == last) break;
      const auto call = calls_.extract(waiting->second);
      calls_by_id_.erase(waiting);
      call.mapped().done(bus::outcome_of(frame));
    }
  } else if (header.type == FrameType::cancel) {
    std::erase_if(held_writes_, [&](const bus::Frame& held) { return held.header.id == header.id; });
    if (const auto request = open_.extract(header.id)) {
      request.mapped()->answer = {};
      if (const Action abandoned = std::exchange(request.mapped()->abandoned, {})) abandoned();
    }
  } else if (header.type == FrameType::ping) {
    outgoing_.push_back({{.type = FrameType::pong}, {}});
  } else if (header.type == FrameType::notice && on_notice) {
    on_notice(header.method, header.service);
  }
}

void Service::Runtime::handle_request(const bus::Frame& frame) {
  const bus::Header& header = frame.header;
  const auto offer = offers.find(header.method);
  if (offer == offers.end()) {
    return answer(header.id, Effect::reads,
                  invalid_request("unknown_method", spec.name + " has no method " + header.method +
                                                        "; after an upgrade, run: orcr server restart"));
  }
  if (open_.contains(header.id)) return;  // The one answer will reach whoever asks now.
  if (holding_writes_ && offer->second.effect == Effect::writes) return held_writes_.push_back(frame);

  const auto request = std::make_shared<OpenRequest>(
      OpenRequest{header.id, header.sent_at > 0 ? header.sent_at : now(), header.retried});
  open_[header.id] = request;
  const size_t queued = outgoing_.size();
  try {
    run_handler(offer->second, frame, request);
  } catch (const std::exception& failure) {
    log::error("{}: {}", header.method, failure.what());
    outgoing_.resize(queued);
    request->answer = {};
    answer(header.id, Effect::reads, explain(failure));
    tainted_ = true;
  }
}

Error Service::Runtime::explain(const std::exception& failure) const {
  const std::string what = failure.what();
  const auto* of_store = dynamic_cast<const db::Failure*>(&failure);
  if (of_store != nullptr && of_store->is_damage() && explain_damage) return explain_damage(what);
  if (dynamic_cast<const os::TooFewDescriptors*>(&failure) != nullptr)
    return server_error("io", what).with("outage", "descriptors");
  if (of_store == nullptr) return server_error("internal", what + "; see: orcr server logs");
  return server_error("store_write_failed", what + "; free some disk space or mend the file, then try again")
      .with("outage", "store");
}

void Service::Runtime::run_handler(const Offer& offer, const bus::Frame& frame,
                                   const std::shared_ptr<OpenRequest>& request) {
  const std::string& id = frame.header.id;
  const Effect effect = store ? offer.effect : Effect::reads;
  const auto refused = std::make_shared<bool>(false);
  request->answer = [this, id, effect, refused](Result<wire::Raw> result) {
    *refused = !result;
    answer(id, effect, std::move(result));
  };
  if (effect != Effect::writes) return offer.handler(frame.body, request);
  if (auto earlier = store->reply_to(id)) return answer(id, Effect::reads, std::move(*earlier));
  std::ignore = store->write([&]() -> Status {
    offer.handler(frame.body, request);
    return *refused ? Status(Error{}) : Status();
  });
}

void Service::Runtime::answer(const std::string& id, Effect effect, Result<wire::Raw> result) {
  if (result && effect == Effect::writes && store) store->remember_reply(id, *result);
  outgoing_.push_back(bus::reply_frame(id, std::move(result)));
  open_.erase(outgoing_.back().header.id);
}

Watch Service::Runtime::ask(bus::Header header, wire::Raw body, RawCallback done) {
  auto request = bus::request_frame(std::move(header), std::move(body));
  if (!request)
    return loop.after(millis(0), [done = std::move(done), error = request.error()] { done(error); });
  outgoing_.push_back(*request);
  request->header.retried = true;
  const int64_t order = ++calls_made_;
  calls_by_id_.emplace(request->header.id, order);
  calls_.emplace(order, Call{std::move(*request), std::move(done)});
  return Watch([this, order] {
    const auto call = calls_.extract(order);
    if (!call) return;
    const std::string& id = call.mapped().request.header.id;
    const auto [first, last] = calls_by_id_.equal_range(id);
    calls_by_id_.erase(std::find_if(first, last, [&](const auto& entry) { return entry.second == order; }));
    if (!calls_by_id_.contains(id)) outgoing_.push_back({{.type = FrameType::cancel, .id = id}, {}});
  });
}

Watch Service::Runtime::hold_writes() {
  flush();
  holding_writes_ = true;
  return Watch([this] {
    holding_writes_ = false;
    if (store) store->look_for_events();
    loop.soon([this] {
      for (const bus::Frame& frame : std::exchange(held_writes_, {})) {
        if (!tainted_) handle_request(frame);
      }
    });
  });
}

void Service::Runtime::flush() {
  try {
    if (store) store->commit();
    if (store && !shipping_ && !tainted_) ship_events();
  } catch (const db::Failure& failure) {
    log::error("cannot commit: {}", failure.what());
    const Error error = explain(failure);
    std::erase_if(outgoing_, [](const bus::Frame& frame) { return frame.header.type != FrameType::reply; });
    for (bus::Frame& frame : outgoing_) frame = bus::reply_frame(frame.header.id, error);
    if (outgoing_.empty()) refuse(error);
    restart();
  }
  if (tainted_) restart();
  for (const bus::Frame& frame : std::exchange(outgoing_, {})) socket_.send(frame);
  if (socket_.has_input()) loop.soon([this] { read_input(); });
}

void Service::Runtime::ship_events() {
  const auto events = store->unsent_events();
  if (!events) return;
  shipping_ = true;
  service_.call(*events, [this, last = JournalAppend{events->epoch, {events->entries.back()}}](
                             const Result<JournalHead>& taken) {
    if (!taken) return loop.after(seconds(5), [this] { shipping_ = false; }).detach();
    if (store) store->mark_sent(last);
    known_seq = std::max(known_seq, taken->head);
    shipping_ = false;
  });
}

// Exiting 0 after an answer asks the supervisor for a fresh start, which is the only recovery there is.
void Service::Runtime::restart() {
  for (const bus::Frame& frame : outgoing_) socket_.send(frame);
  const bool answered = !outgoing_.empty();
  socket_.drain_and_close();
  _exit(answered ? 0 : 1);
}

}  // namespace orcr
