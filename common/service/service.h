// The service runtime: the bus connection, retries with one effect, the outbox, logging and signals.
//
//   int main() {
//     return run_service({"cars", {"car"}}, [](Service& service) -> Status {
//       Garage garage(*ORCR_TRY(service.open_store(kMigrations)));
//       service.on<CarAdd>([&](const CarAdd& request) { return garage.add(request); });
//       return service.serve();
//     });
//   }
//
// A service is stopped by being killed, and recovers by starting.
#pragma once

#include "common/config/config.h"
#include "common/service/log.h"
#include "common/service/reply.h"
#include "common/service/store.h"

namespace orcr {

struct ServiceSpec {
  std::string name;
  Strings families;  // The first words of its methods. If it cannot start, callers of these are told why.
};

struct CallOptions {
  std::string id = {};       // Give the same id after a restart, and a request that writes is not done twice.
  std::string service = {};  // Where several offer the method.
  bool patient = true;       // Wait however long the service is down; otherwise fail after ten seconds.
};

class Service {
 public:
  using RawHandler = std::function<void(std::string_view body, const std::shared_ptr<OpenRequest>& request)>;
  using RawCallback = std::function<void(const Result<std::string_view>& body)>;

  Service(ServiceSpec spec, Home home, Config config);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  Loop& loop();
  [[nodiscard]] const Home& home() const;
  [[nodiscard]] const Config& config() const;

  // state/NAME.db, which the runtime commits and whose outbox it ships.
  [[nodiscard]] Path store_file() const;
  Result<Store*> open_store(Migrations migrations);
  // Commits, and keeps requests that write waiting until the Watch is dropped, so that a long write can go
  // through a second Store on another thread. Reads go on. One hold at a time, and not from within a handler.
  Watch hold_writes();
  // What callers are told when a commit finds the store damaged.
  void explain_damage(std::function<Error(std::string_view problem)> explain);

  // handler(const R&) returns R::Response or a Result of it.
  template <Request R, class Handler>
  void on(Handler handler) {
    on_later<R>(
        [handler](const R& request, const Reply<typename R::Response>& reply) { reply(handler(request)); });
  }

  // handler(const R&, Reply<R::Response>) answers when it can, or returns an error as a Status. If the
  // service restarts first, the request comes again with the same id. For a request that writes, an error
  // answered at once undoes the handler's writes.
  template <Request R, class Handler>
  void on_later(Handler handler) {
    offer(R::kMethod, [handler](std::string_view body, const std::shared_ptr<OpenRequest>& open) {
      const Reply<typename R::Response> reply(open);
      auto request = wire::unpack<R>(body);
      if (!request) return reply(std::move(request.error()));
      if constexpr (std::is_void_v<decltype(handler(*request, reply))>) {
        handler(*request, reply);
      } else if (const Status status = handler(*request, reply); !status) {
        reply(status.error());
      }
    });
  }
  void offer(const Method& method, RawHandler handler);

  // Sends a request, again if the broker or the service restarts, and calls done(Result<R::Response>) once.
  // Dropping the Watch abandons the request.
  template <Request R, class Then>
  Watch ask(const R& request, Then done, const CallOptions& options = {}) {
    return ask_raw(R::kMethod.name, wire::pack(request), options,
                   [done = std::move(done)](const Result<std::string_view>& body) mutable {
                     using Response = typename R::Response;
                     done(body ? wire::unpack<Response>(*body) : Result<Response>(body.error()));
                   });
  }
  Watch ask_raw(std::string_view method, wire::Raw body, const CallOptions& options, RawCallback done);

  // The same, for a request that is never abandoned.
  template <Request R, class Then>
  void call(const R& request, Then done, const CallOptions& options = {}) {
    ask(request, std::move(done), options).detach();
  }

  // The same, where a failure is only logged.
  template <Request R>
  void tell(const R& request, const CallOptions& options = {}) {
    ask_raw(R::kMethod.name, wire::pack(request), options, log_failure(R::kMethod.name)).detach();
  }

  // Calls `handler` with each batch of new events of these kinds (globs). It is first called with none, at
  // the point from which nothing will be missed: read the state then. Events are reasons to look, not truth.
  // A `pause` after each batch lets events gather, for a handler that is in no hurry.
  void on_events(Strings kinds, std::function<void(const std::vector<JournalEntry>&)> handler,
                 Duration pause = {});

  // A journal seq that covers only what has already happened: at most the head.
  [[nodiscard]] int64_t known_seq() const;

  // For the supervisor: the broker's word that a service is ready or hung, and its heartbeats.
  void on_notice(std::function<void(std::string_view what, const std::string& service)> handler);

  // Last words, when the service is told to stop. It may as well be killed without them.
  void on_stop(Action action) { on_stop_ = std::move(action); }

  // Announces the methods, then runs until the loop is stopped.
  Status serve();

 private:
  static RawCallback log_failure(std::string_view method);

  friend int run_service(const ServiceSpec& spec, const std::function<Status(Service&)>& wire);
  class Runtime;
  std::unique_ptr<Runtime> runtime_;
  Action on_stop_;
};

// A service's whole `main`. If `wire` fails, the next caller is given its error and the service starts anew.
int run_service(const ServiceSpec& spec, const std::function<Status(Service&)>& wire);

}  // namespace orcr
