// orcr-hook: appends one report to the agent's spool, and exits. It needs no server.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "common/os/spool_writer.h"

namespace orcr {
namespace {

constexpr std::string_view kUsage = R"(Report an agent's progress to orcr

Usage: orcr-hook ready | accepted | done | blocked KIND | usage | native

  ready      It can take a prompt
  accepted   It has taken one
  done       The turn has ended; the response is on stdin
  blocked    question, permission, limit, login or unknown; the detail is on stdin
               --resets-in DURATION
  usage      Tokens spent since the last report, and how full its context is
               --input N, --output N, --cached N, --context PERCENT
  native     A built-in provider's own hook payload is on stdin
               --before-tool, --await-answer
)";

Error hook_usage_error(const std::string& problem) {
  return invalid_request("cli_parse", problem + "; see: orcr-hook --help");
}

struct HookCall {
  spool::Report report;
  bool before_tool = false;
  bool await_answer = false;
};

Status read_option(spool::Report& report, const std::string& name, const std::string& value) {
  if (name == "--resets-in") {
    report.resets_at = now() + ORCR_TRY(parse_duration(value)).ms;
    return {};
  }
  const auto number = parse_integer(name == "--context" ? value.substr(0, value.find_first_of(".%")) : value);
  if (!number || *number < 0) return hook_usage_error(name + " takes a whole number");
  if (name == "--input") {
    report.input = number;
  } else if (name == "--output") {
    report.output = number;
  } else if (name == "--cached") {
    report.cached = number;
  } else if (name == "--context") {
    report.context = static_cast<int>(std::min<int64_t>(*number, 100));
  } else {
    return hook_usage_error("unknown option " + name);
  }
  return {};
}

Result<HookCall> parse(const Strings& words) {
  using enum spool::Kind;
  const auto kind = enum_named<spool::Kind>(words.front());
  if (!kind || (*kind > usage && *kind != native)) return hook_usage_error("unknown report " + words.front());
  HookCall call{{.kind = *kind}};
  auto word = words.begin() + 1;
  if (*kind == blocked) {
    constexpr std::array<std::string_view, 5> kKinds = {"question", "permission", "limit", "login",
                                                        "unknown"};
    if (word == words.end() || std::ranges::find(kKinds, *word) == kKinds.end()) {
      return hook_usage_error("blocked takes question, permission, limit, login or unknown");
    }
    call.report.what = *word++;
  }
  while (word != words.end()) {
    const std::string& name = *word++;
    if (name == "--before-tool") {
      call.before_tool = true;
    } else if (name == "--await-answer") {
      call.await_answer = true;
    } else {
      ORCR_CHECK(read_option(call.report, name, word == words.end() ? "" : *word++));
    }
  }
  if ((*kind == done || *kind == blocked || *kind == native) && isatty(STDIN_FILENO) == 0) {
    call.report.text = ORCR_TRY(os::read_all(STDIN_FILENO, spool::kMaxTextBytes));
  }
  return call;
}

// The answer is one line, which the provider reads from our stdout.
Status report_and_await_answer(const Path& folder, spool::Report report) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  report.answer = "answer." + std::to_string(getpid());
  const Path fifo = folder / *report.answer;
  if (mkfifo(fifo.c_str(), 0600) < 0 && errno != EEXIST) return system_error("make " + fifo.string());
  const os::Fd answers = ORCR_TRY(os::open_file(fifo, O_RDWR));
  ORCR_CHECK(spool::append(folder, std::move(report)));
  std::string answer;
  for (char byte = 0; byte != '\n' && read(answers.get(), &byte, 1) == 1;) answer += byte;
  unlink(fifo.c_str());
  return os::write_all(STDOUT_FILENO, answer);
}

Status hook(const Strings& words) {
  if (words.empty() || words.back() == "--help" || words.back() == "-h")
    return os::write_all(STDOUT_FILENO, kUsage);
  HookCall call = ORCR_TRY(parse(words));
  const Path folder = ORCR_TRY(spool::own_folder());
  if (call.await_answer) return report_and_await_answer(folder, std::move(call.report));
  ORCR_CHECK(spool::append(folder, std::move(call.report)));
  // The report comes first, so the service either sees this tool or already holds the lock.
  if (call.before_tool) ORCR_CHECK(os::wait_for_lock(folder / spool::kTypingLock));
  return {};
}

}  // namespace
}  // namespace orcr

// Never 2, which to Claude Code and Codex means "refuse this action".
int main(int argc, char** argv) {
  const orcr::Status status = orcr::hook({argv + 1, argv + argc});
  if (!status) std::ignore = orcr::os::write_all(STDERR_FILENO, "error: " + describe(status.error()) + "\n");
  return status ? 0 : 1;
}
