#include "broker/supervisor/supervisor.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "common/bus/frame.h"
#include "common/bus/server_control.h"
#include "generated/version.h"

namespace orcr::supervisor {
namespace {

Strings service_names(const Config& config) {
  const auto built_in = split(ORCR_SERVICES, ',');
  Strings names(built_in.begin(), built_in.end());
  for (const auto& [name, added] : config.services) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  return names;
}

// Services die with their supervisor. Its broker stays to start the next one, and is replaced here.
void replace_last_broker(const Home& home, std::optional<int> pid) {
  const Path file = home.run() / "broker.json";
  const auto current = os::identify(pid.value_or(0));
  const auto last = wire::from_json<os::ProcessId>(os::read_file(file).value_or(""));
  if (last && current != *last) os::send_signal(*last, SIGKILL);
  std::ignore = os::write_file(file, wire::to_json(current));
}

}  // namespace

Supervisor::Supervisor(Service& service, Strings warnings, os::Fd listener)
    : service_(service), warnings_(std::move(warnings)), listener_(std::move(listener)) {
  if (auto file = os::open_file(service.home().log_file().parent_path() / "stderr.log",
                                O_WRONLY | O_CREAT | O_APPEND)) {
    stderr_log_ = std::move(*file);
  }
  const Strings names = service_names(service.config());
  broker_command_ = service_command({}, "broker");
  broker_command_.argv.insert(broker_command_.argv.end(), names.begin(), names.end());
  broker_command_.argv.emplace_back("supervisor");
  broker_command_.fds[bus::kListenerFd] = listener_.get();
  broker_command_.dies_with_parent = false;

  add("broker", broker_command_);
  for (const std::string& name : names) add(name, service_command(service.config(), name));
  log::info("started orcr {}", kVersion);
  for (const std::string& warning : warnings_) log::warning("{}", warning);
}

Child& Supervisor::add(const std::string& name, os::Command command) {
  Child& child = children_.emplace_back(service_.loop(), name, std::move(command), [this] { on_change(); });
  child.start();
  return child;
}

Child* Supervisor::find(std::string_view name) {
  const auto found =
      std::ranges::find(children_, name, [](const Child& child) { return child.status().name; });
  return found == children_.end() ? nullptr : &*found;
}

os::Command Supervisor::service_command(const Config& config, const std::string& name) const {
  const auto swapped = config.services.find(name);
  os::Command command{.argv = swapped != config.services.end() ? swapped->second.command
                                                               : Strings{os::helper_path("orcr-" + name)},
                      .cwd = service_.home().root(),
                      .env = bus::server_environment(service_.home()),
                      .own_session = true,
                      .dies_with_parent = true};
  if (stderr_log_) command.fds[STDERR_FILENO] = stderr_log_.get();
  return command;
}

void Supervisor::on_notice(std::string_view what, const std::string& service) {
  Child& broker = children_.front();
  if (service == "supervisor") replace_last_broker(service_.home(), broker.status().pid);
  broker.mark_ready();
  broker_watchdog_ =
      service_.loop().after(millis(4 * bus::kHeartbeat.ms), [&broker] { broker.kill_as_hung(); });
  if (Child* child = find(service)) {
    if (what == "ready") child->mark_ready();
    if (what == "failed") child->mark_failed();
    if (what == "hung") child->kill_as_hung();
  }
  on_change();
}

void Supervisor::when(std::function<bool()> condition, Action action) {
  if (condition()) return action();
  waiting_.emplace_back(std::move(condition), std::move(action));
}

void Supervisor::on_change() {
  for (auto& [condition, action] : std::exchange(waiting_, {})) when(std::move(condition), std::move(action));
}

void Supervisor::handshake(const Reply<Handshake>& reply) {
  when([this] { return std::ranges::all_of(children_, &Child::is_settled); },
       [this, reply] { reply(Handshake{.pid = getpid(), .store = service_.home().state()}); });
}

void Supervisor::status(const Reply<ServerReport>& reply) {
  const Home& home = service_.home();
  // Each call holds the report, and the last to let go sends it. Services that hang are left out.
  const std::shared_ptr<ServerReport> report(new ServerReport{.version = kVersion,
                                                              .pid = getpid(),
                                                              .uptime_ms = awake_ms() - started_at_,
                                                              .socket = home.api_socket(),
                                                              .store = home.state(),
                                                              .warnings = warnings_},
                                             [this, reply](ServerReport* finished) {
                                               for (const Child& child : children_)
                                                 finished->services.push_back(child.status());
                                               reply(*std::unique_ptr<ServerReport>(finished));
                                             });
  report->herdr.session = service_.config().herdr.session;
  const auto calls = std::make_shared<std::vector<Watch>>();
  for (const Child& child : children_) {
    if (&child == &children_.front() || child.status().state == ServiceState::failed) continue;
    const auto lay_over = [report](const Result<std::string_view>& fields) {
      if (fields) std::ignore = wire::unpack(*fields, wire::kTypeOf<ServerReport>, report.get());
    };
    calls->push_back(service_.ask_raw(ServiceReport::kMethod.name, wire::pack(ServiceReport{}),
                                      {.service = child.status().name}, lay_over));
  }
  service_.loop().after(seconds(2), [calls] { calls->clear(); }).detach();
}

void Supervisor::restart(const ServerRestart& request, const Reply<ServerState>& reply) {
  auto checked = read_config(service_.home());
  if (!checked) return reply(checked.error());
  Child* child = find(request.service);
  if (child == nullptr && !checked->config.services.contains(request.service)) {
    return reply(not_found("there is no service " + request.service + "; see: orcr server status")
                     .with("target", request.service));
  }
  if (const Status published = publish_config(service_.home(), checked->config); !published)
    return reply(published.error());
  warnings_ = checked->warnings;

  if (child == nullptr) {
    child = &add(request.service, service_command(checked->config, request.service));
  } else if (!reply.retried()) {  // A new broker brings this request again.
    const bool is_broker = child == &children_.front();
    child->replace(is_broker ? broker_command_ : service_command(checked->config, request.service),
                   is_broker ? SIGINT : SIGTERM);
  }
  when([child] { return child->is_settled(); },
       [child, reply] {
         const ServiceStatus& status = child->status();
         if (status.state == ServiceState::running) return reply(ServerState{"restarted"});
         reply(environment_error(
             "server_start_failed",
             status.name + " failed; see: orcr server logs. The last error: " + status.error.value_or("")));
       });
}

// The services go first, so that the broker can carry their last replies and fail what they leave.
void Supervisor::stop(bool restarting) {
  if (std::exchange(stopping_, true)) return;
  log::info("stopping");
  if (!restarting) std::ignore = os::write_file(bus::stop_mark(service_.home()), "");
  const auto is_gone = [](const Child& child) { return !child.status().pid; };
  std::for_each(std::next(children_.begin()), children_.end(), [](Child& child) { child.stop(SIGTERM); });
  when([=, this] { return std::all_of(std::next(children_.begin()), children_.end(), is_gone); },
       [=, this] {
         children_.front().stop(restarting ? SIGINT : SIGTERM);
         when([=, this] { return is_gone(children_.front()); }, [] { _exit(0); });
       });
}

}  // namespace orcr::supervisor
