#include "tools/swarm/run.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <set>

#include "common/git/project.h"

namespace orcr::swarm_tool {
std::string clock_time(Timestamp time) {
  const std::time_t seconds = time / 1000;
  std::tm local{};
  localtime_r(&seconds, &local);
  return fmt::format("{:02}:{:02}:{:02}", local.tm_hour, local.tm_min, local.tm_sec);
}

std::string label_of(const LogLine& line) {
  if (line.stage) return *line.stage;
  if (line.outcome) return std::string(name_of(*line.outcome));
  if (line.kind == SwarmChanged::kKind) return "";
  return line.kind == BatchGated::kKind ? "land" : line.kind.substr(line.kind.find('.') + 1);
}

LogLine log_line_of(const JournalEntry& entry) {
  LogLine line = wire::unpack<LogLine>(entry.fields.bytes).value_or(LogLine{});
  std::tie(line.seq, line.ts, line.kind) = std::tie(entry.seq, entry.ts, entry.kind);
  return line;
}

namespace {

// Its first line follows `lead`, and the rest are indented.
void print_text(cli::Tool& tool, const std::string& lead, std::string_view text) {
  const std::vector<std::string_view> lines = lines_of(text);
  tool.line("{}{}", lead, lines.empty() ? "" : lines.front());
  for (size_t index = 1; index < lines.size(); ++index) tool.line("      {}", lines[index]);
}

}  // namespace

Result<RunOptions> run_options(const cli::Tool& tool) {
  Project project = ORCR_TRY(git::current_project());
  std::error_code gone;
  return RunOptions{std::move(project),          std::filesystem::current_path(gone),
                    tool.value("--base-branch"), tool.value("--agent"),
                    tool.value("--model"),       tool.has("--trust")};
}

RunLog::RunLog(cli::Tool& tool, Project project, int64_t since, std::optional<std::string> task)
    : tool_(tool),
      project_(std::move(project)),
      read_{since, {"work.*", "swarm.*", "gate.*", "landing.*", "worktree.*"}, std::move(task)} {}

Result<std::vector<LogLine>> RunLog::read(bool wait) {
  read_.wait = wait;
  const JournalPage page = ORCR_TRY(tool_.call(read_));
  read_.since = page.cursor;
  caught_up_ = page.cursor >= page.head;
  std::vector<LogLine> lines;
  for (const JournalEntry& entry : page.entries) {
    if (LogLine line = log_line_of(entry); line.project == project_.id) lines.push_back(std::move(line));
  }
  return lines;
}

void RunLog::print(const LogLine& line) const {
  print_text(
      tool_,
      fmt::format("{}  {:<10}  {:<10} ", clock_time(line.ts), line.task.value_or("swarm"), label_of(line)),
      line.message);
}

Status RunLog::follow_run(const std::string& run) {
  std::set<std::string> tasks;
  tool_.progress("since the last step; to watch: orcr attach");
  while (true) {
    for (const LogLine& line : ORCR_TRY(read(true))) {
      if (line.run ? line.run != run : !tasks.contains(line.task.value_or(""))) continue;
      if (line.state == RunState::stopped) return {};
      if (line.task) tasks.insert(*line.task);
      print(line);
    }
  }
}

Result<RunEnd> see_through(cli::Tool& tool, const Project& project, const RunStarted& started) {
  for (const std::string& warning : started.warnings) cli::Tool::warn(warning);
  RunLog log(tool, project, started.since);
  const auto await = [&]() -> Result<RunSummary> {
    if (!tool.json()) ORCR_CHECK(log.follow_run(started.run));
    return tool.call(SwarmWait{started.run});
  };
  ORCR_TRY(tool.client())->interrupt_on_signals();
  auto summary = await();
  const bool interrupted = !summary && bus::Client::was_interrupted(summary.error());
  if (interrupted) {
    ORCR_CHECK(tool.call(
        SwarmDirect{.project = project, .directive = Directive::stop, .run = started.run, .force = true}));
    summary = await();
  }
  if (!summary) return summary.error();
  if (summary->error) return *summary->error;
  return RunEnd{std::move(*summary), interrupted};
}

bool show_dashboard(cli::Tool& tool, const Strings& options) {
  const bool in_foreground = tcgetpgrp(STDIN_FILENO) == getpgrp();
  if (!tool.at_terminal() || tool.json() || !in_foreground || os::variable("TERM").value_or("dumb") == "dumb")
    return false;
  os::Command top{.argv = {os::tool_path("orcr-top"), "--swarm"}, .fds = {{0, 0}, {1, 1}, {2, 2}}};
  top.argv.insert(top.argv.end(), options.begin(), options.end());
  // The dashboard must put the terminal right first, so a signal is passed on to it, and left pending here.
  sigset_t endings{};
  sigset_t before{};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&endings, signal);
  sigprocmask(SIG_BLOCK, &endings, &before);
  const os::Fd signals(signalfd(-1, &endings, SFD_CLOEXEC));
  const auto child = os::spawn(top);
  if (const os::Fd exit = os::open_process(child.value_or(os::ProcessId{}))) {
    std::array<pollfd, 2> ready{{{exit.get(), POLLIN, 0}, {signals.get(), POLLIN, 0}}};
    while (poll(ready.data(), ready.size(), -1) < 0 && errno == EINTR) continue;
    os::send_signal(*child, SIGTERM);
  }
  const bool shown = child && os::reap(*child).ok();
  if (!shown) sigprocmask(SIG_SETMASK, &before, nullptr);
  return shown;
}

void print_needs(cli::Tool& tool, const std::vector<Need>& needs) {
  if (!needs.empty()) tool.line("needs you:");
  for (const Need& need : needs) {
    print_text(tool, fmt::format("  {} {}: ", need.task.value_or("swarm"), need.kind), need.detail);
    tool.line("    $ {}", need.command);
  }
}

}  // namespace orcr::swarm_tool
