#include "common/service/service.h"

#include <unistd.h>

#include <csignal>

#include "common/os/resources.h"
#include "common/service/runtime.h"

namespace orcr {
namespace {

using EventHandler = std::function<void(const std::vector<JournalEntry>&)>;

void follow_journal(Service& service, const JournalRead& read, const std::shared_ptr<EventHandler>& handler,
                    Duration pause) {
  service.call(read, [&service, read = read, handler, pause](const Result<JournalPage>& page) mutable {
    read.since = page ? std::optional(page->cursor) : std::nullopt;
    read.wait = page.has_value();
    const auto read_on = [=, &service] { follow_journal(service, read, handler, pause); };
    if (!page) return service.loop().after(seconds(5), read_on).detach();
    pause.ms > 0 && !page->entries.empty() ? service.loop().after(pause, read_on).detach() : read_on();
    (*handler)(page->entries);
  });
}

[[noreturn]] void log_and_exit() {
  try {
    if (const auto thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::exception& failure) {
    log::error("{}", failure.what());
  }
  _exit(1);
}

}  // namespace

Service::Service(ServiceSpec spec, Home home, Config config) {
  os::become_server();
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::set_terminate(log_and_exit);
  log::open(home, spec.name, config.logs);
  runtime_ = std::make_unique<Runtime>(*this, std::move(spec), std::move(home), std::move(config));
}

Service::~Service() = default;

Loop& Service::loop() { return runtime_->loop; }
const Home& Service::home() const { return runtime_->home; }
const Config& Service::config() const { return runtime_->config; }
int64_t Service::known_seq() const { return runtime_->known_seq; }
Path Service::store_file() const { return home().state() / (runtime_->spec.name + ".db"); }

Result<Store*> Service::open_store(Migrations migrations) {
  runtime_->store.reset();
  runtime_->store = ORCR_TRY(Store::open(store_file(), migrations));
  return runtime_->store.get();
}

Watch Service::hold_writes() { return runtime_->hold_writes(); }

void Service::explain_damage(std::function<Error(std::string_view)> explain) {
  runtime_->explain_damage = std::move(explain);
}

void Service::offer(const Method& method, RawHandler handler) {
  runtime_->offers[std::string(method.name)] = {method.effect, std::move(handler)};
}

Watch Service::ask_raw(std::string_view method, wire::Raw body, const CallOptions& options,
                       RawCallback done) {
  return runtime_->ask({.id = options.id,
                        .method = std::string(method),
                        .service = options.service,
                        .patient = options.patient},
                       std::move(body), std::move(done));
}

Service::RawCallback Service::log_failure(std::string_view method) {
  return [method](const Result<std::string_view>& body) {
    if (!body) log::warning("{}: {}", method, body.error().message);
  };
}

void Service::on_events(Strings kinds, EventHandler handler, Duration pause) {
  follow_journal(*this, {.kinds = std::move(kinds)}, std::make_shared<EventHandler>(std::move(handler)),
                 pause);
}

void Service::on_notice(std::function<void(std::string_view, const std::string&)> handler) {
  runtime_->on_notice = std::move(handler);
}

Status Service::serve() {
  runtime_->serve();
  return {};
}

int run_service(const ServiceSpec& spec, const std::function<Status(Service&)>& wire) {
  const auto started = [&]() -> Status {
    Home home = ORCR_TRY(Home::open());
    Config config = ORCR_TRY(published_config(home));
    // The last one may still be dying.
    const os::Fd only_instance = ORCR_TRY(os::wait_for_lock(home.run() / (spec.name + ".lock")));
    Service service(spec, std::move(home), std::move(config));
    const Watch stop = service.loop().on_signal(SIGTERM, [&] {
      if (service.on_stop_) service.on_stop_();
      // Leaves the database in one file, and spares the next start the replay of its log. That has to wait
      // for any reader on a thread, such as a backup.
      if (const auto& store = service.runtime_->store) {
        store->commit();
        store->db().script("PRAGMA busy_timeout = 1000; PRAGMA wal_checkpoint(TRUNCATE)");
      }
      _exit(0);
    });
    const Status served = wire(service);
    if (served) _exit(0);  // Without destructors, which offloaded work would outlive.
    log::error("cannot start: {}", served.error().message);
    service.runtime_->refuse(served.error());
  }();
  std::ignore = os::write_all(STDERR_FILENO, "orcr-" + spec.name + ": " + started.error().message + "\n");
  return 1;
}

}  // namespace orcr
