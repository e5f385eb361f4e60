#include "services/tmux/control.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "common/base/random.h"
#include "common/os/socket.h"

namespace orcr::tmux {
namespace {

constexpr const char* kSocket = "tmux.sock";
constexpr Duration kPatience = seconds(5);

// A dead pane is never kept: pasting into one crashes tmux 3.3a. A viewer has no key that leads to another
// agent, or opens a pane.
constexpr std::string_view kSettings = R"(set -g default-terminal tmux-256color
set -g default-size 160x48
set -g remain-on-exit off
set -g automatic-rename off
set -g allow-rename off
set -g assume-paste-time 0
set -g escape-time 10
set -g focus-events on
set -g history-limit 5000
set-environment -gu LD_PRELOAD
unbind -a -T prefix
bind d detach-client
bind [ copy-mode
bind PPage copy-mode -u
bind C-b send-prefix
set -g status-left '#W  #{@status}  '
set -g status-left-length 100
set -g window-status-current-format ''
set -g status-right '#{?client_readonly,read-only  ,}C-b d detaches'
)";

// A format that expands to one command for each.
constexpr const char* kCloseDeadPanes = "#{S:#{?pane_dead,kill-pane -t #{pane_id} ; ,}}";

// The client that starts the server hands it on, and the server hands it to no pane.
Environment server_environment() {
  Environment env = os::current_environment();
  const std::string library = os::helper_path("no-logins.so");
  const bool can_be_listed = library.find_first_of(" :$") == std::string::npos;  // See ld.so(8).
  if (can_be_listed) env["LD_PRELOAD"] += ":" + library;
  return env;
}

}  // namespace

Result<Strings> Control::client_command() {
  const auto program =
      os::find_program("tmux", os::variable("PATH").value_or("") + ":/usr/local/bin:/usr/bin");
  if (!program)
    return environment_error(
        "terminal_missing",
        "agents need a terminal, and tmux is not installed; install it, as with: apt install tmux");
  return Strings{*program, "-u", "-S", kSocket};
}

Status Control::start_client(const Strings& arguments, std::map<int, int> fds, Action on_exit) {
  Strings argv = ORCR_TRY(client_command());
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  client_ = ORCR_TRY(os::spawn({.argv = argv,
                                .cwd = folder_,
                                .env = server_environment(),
                                .fds = std::move(fds),
                                .dies_with_parent = true}));
  loop_
      .on_exit(client_,
               [client = client_, on_exit = std::move(on_exit)] {
                 os::reap(client);
                 on_exit();
               })
      .detach();
  return {};
}

// tmux 3.3a crashes if a session ends while a control client is connecting. So a plain client first has it
// keep the panes that end in that moment.
Status Control::approach() {
  if (!os::connect_to(folder_ / kSocket, millis(100))) return connect();
  return start_client({"set", "-g", "remain-on-exit", "on"}, {}, [this] {
    if (const Status connected = connect(); !connected) disconnect(connected.error());
  });
}

Status Control::connect() {
  ORCR_CHECK(os::write_file(folder_ / "tmux.conf", kSettings));
  os::Pipe input = ORCR_TRY(os::make_pipe());
  os::Pipe output = ORCR_TRY(os::make_pipe());
  // The client's session reads a pipe that closes as this process ends. With `destroy-unattached` instead,
  // tmux 3.3a would free it under a client that is still leaving, and crash.
  if (!lifeline_) lifeline_ = ORCR_TRY(os::make_pipe()).writer;
  const std::string lifeline = fmt::format("/proc/{}/fd/{}", getpid(), lifeline_.get());
  ORCR_CHECK(start_client(
      {"-f", "tmux.conf", "-C", "new-session", "-s", "control-" + random_word(8), "cat", lifeline, ";", "set",
       "-g", "remain-on-exit", "off", ";", "run-shell", "-C", kCloseDeadPanes},
      {{0, input.reader.get()}, {1, output.writer.get()}, {2, 2}}, [] {}));
  commands_ = std::move(input.writer);
  replies_ = std::move(output.reader);
  fcntl(commands_.get(), F_SETFL, O_NONBLOCK);
  readable_ = loop_.on_readable(replies_.get(), [this] { read_replies(); });
  return {};
}

void Control::run(const Strings& command, Then then) {
  const bool connected_or_connecting = commands_ || !waiting_.empty();
  unsent_ += command_line(command);
  waiting_.push_back(std::move(then));
  if (const Status begun = connected_or_connecting ? Status() : approach(); !begun)
    return disconnect(begun.error());
  write_commands();
  if (!nudge_) nudge_later();
}

// A stopped tmux would hold up every agent for good. It is orcr's own, so it is set going again.
void Control::nudge_later() {
  nudge_ = loop_.after(kPatience, [this] {
    nudge_ = {};
    if (waiting_.empty()) return;
    os::send_signal(client_, SIGCONT);
    const auto connection = os::connect_to(folder_ / kSocket, millis(100));
    if (const int server = connection ? os::peer_of(*connection) : 0; server > 0) kill(server, SIGCONT);
    nudge_later();
  });
}

void Control::with_server(std::function<void(const Result<std::string>&)> then) {
  if (server_pid_) return then(*server_pid_);
  run({"display-message", "-p", "#{pid}"}, [this, then = std::move(then)](const Result<Strings>& lines) {
    if (!lines) return then(lines.error());
    then(server_pid_.emplace(join(*lines, "")));
  });
}

// Nothing is sent before tmux has answered its own command line: the client would have no session yet.
void Control::write_commands() {
  if (!started_) return;
  if (const ssize_t taken = write(commands_.get(), unsent_.data(), unsent_.size()); taken > 0)
    unsent_.erase(0, taken);
  if (unsent_.empty()) {
    writable_ = {};
  } else if (!writable_) {
    writable_ = loop_.on_writable(commands_.get(), [this] { write_commands(); });
  }
}

void Control::read_replies() {
  std::array<char, 16384> chunk{};
  const ssize_t count = read(replies_.get(), chunk.data(), chunk.size());
  if (count <= 0)
    return disconnect(server_error("tmux_gone", "tmux has exited; see logs/stderr.log in ORCR_HOME"));
  for (CommandReply& reply : parser_.feed({chunk.data(), static_cast<size_t>(count)})) {
    if (!std::exchange(started_, true)) write_commands();
    if (!reply.ours || waiting_.empty()) continue;
    const Then then = std::move(waiting_.front());
    waiting_.pop_front();
    if (waiting_.empty()) nudge_ = {};
    if (then)
      then(reply.ok ? Result<Strings>(std::move(reply.lines))
                    : server_error("tmux_refused", "tmux: " + join(reply.lines, " ")));
  }
}

void Control::disconnect(const Error& why) {
  readable_ = {};
  writable_ = {};
  commands_ = {};
  replies_ = {};

  parser_ = {};
  unsent_.clear();
  started_ = false;
  server_pid_.reset();
  for (const Then& then : std::exchange(waiting_, {})) {
    if (then) then(why);
  }
}

}  // namespace orcr::tmux
