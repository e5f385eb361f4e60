#include "common/cli/tool.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "common/cli/spinner.h"

namespace orcr::cli {
namespace {

struct ShownError {
  ErrorCode code{};
  std::string message;
  std::optional<wire::Object> details;
  ORCR_FIELDS(ShownError, code, message, details);
};

void to_stderr(const std::string& text) {
  std::ignore = os::write_all(STDERR_FILENO, escape_controls_in_lines(text));
}

Result<std::string> read_stdin(size_t limit) {
  auto text = os::read_all(STDIN_FILENO, limit);
  if (!text) return invalid_request("stdin", "stdin: " + text.error().message);
  return std::string(without_bom(*text));
}

}  // namespace

Tool::Tool(Arguments arguments, bool json)
    : arguments_(std::move(arguments)), json_(json), terminal_(isatty(STDOUT_FILENO) == 1) {
  // One that follows is meant to wait.
  if (arguments_.contains("--follow") && has("--follow")) progress_.clear();
}

const Strings& Tool::values(std::string_view name) const {
  const auto found = arguments_.find(name);
  if (found == arguments_.end()) throw std::logic_error("undeclared option " + std::string(name));
  return found->second;
}

std::optional<std::string> Tool::value(std::string_view name) const {
  return has(name) ? std::optional(values(name).back()) : std::nullopt;
}

Result<std::optional<Duration>> Tool::duration(std::string_view name) const {
  const auto word = value(name);
  if (!word) return std::optional<Duration>();
  return std::optional(ORCR_TRY(parse_duration(*word)));
}

Result<std::optional<int>> Tool::number(std::string_view name, int least) const {
  const auto word = value(name);
  if (!word) return std::optional<int>();
  const auto parsed = parse_integer(*word);
  if (parsed && *parsed >= least && *parsed <= INT_MAX) return std::optional(static_cast<int>(*parsed));
  return invalid_request("cli_parse",
                         fmt::format("{} takes a whole number, {} or more, not \"{}\"", name, least, *word));
}

Error Tool::bad_choice(std::string_view name, const std::string& word,
                       std::span<const std::string_view> choices) {
  return invalid_request("cli_parse",
                         fmt::format("{} takes one of {}, not \"{}\"", name, fmt::join(choices, ", "), word));
}

Result<std::optional<std::string>> Tool::text(std::string_view name, size_t limit) const {
  if (value(name) != "-") return value(name);
  return std::optional(ORCR_TRY(read_stdin(limit)));
}

Result<Strings> Tool::targets(std::string_view name) const {
  constexpr size_t kMaxPipedBytes = size_t{128} << 20;
  constexpr ptrdiff_t kMaxPipedLines = 1'000'000;
  if (!has(name))
    return invalid_request("target_required",
                           fmt::format("give at least one {}, or - to read them from stdin", name));
  Strings targets;
  for (const std::string& word : values(name)) {
    if (word != "-") {
      targets.push_back(word);
      continue;
    }
    const std::string input = ORCR_TRY(read_stdin(kMaxPipedBytes));
    if (std::ranges::count(input, '\n') > kMaxPipedLines) {
      return invalid_request("too_many", fmt::format("stdin has over {} lines; use xargs", kMaxPipedLines));
    }
    for (const std::string_view line : lines_of(input)) {
      if (const std::string_view field = first_field(line); !field.empty()) targets.emplace_back(field);
    }
  }
  return targets;
}

std::string_view Tool::first_field(std::string_view line) {
  line = trim(line);
  return line.substr(0, line.find_first_of(" \t"));
}

Result<const Home*> Tool::home() {
  if (!home_) home_ = ORCR_TRY(Home::open());
  return &*home_;
}

Result<bus::Client*> Tool::client() {
  ORCR_CHECK(flush());
  if (!client_) client_ = std::make_unique<bus::Client>(*ORCR_TRY(home()));
  return client_.get();
}

std::shared_ptr<void> Tool::busy(const std::string& label) {
  if (!terminal_ || json_ || label.empty() || isatty(STDERR_FILENO) != 1) return nullptr;
  std::ignore = flush();
  return os::variable("TERM").value_or("dumb") == "dumb" ? nullptr : std::make_shared<Spinner>(label);
}

Result<wire::Raw> Tool::exchange(const Method& method, const wire::Raw& body) {
  bus::Client& server = *ORCR_TRY(client());
  const auto line = busy(progress_);
  return server.call(method, body);
}

void Tool::envelope(const wire::Raw& result) {
  // Wrapped in place: a long list would otherwise be copied twice.
  std::string json = wire::to_json(result);
  json.insert(0, R"({"ok":true,"result":)").append("}\n");
  output_ = output_.empty() ? std::move(json) : output_ + json;
}

void Tool::write_line(std::string_view text) {
  output_.append(replace_all(escape_controls_in_lines(text), "\n", "\\n")) += '\n';
}

void Tool::paragraph(std::string_view text) {
  output_ +=
      terminal_ ? escape_controls_in_lines(replace_all(std::string(text), "\r\n", "\n")) : std::string(text);
  if (!text.ends_with('\n')) output_ += '\n';
}

Status Tool::flush() {
  const Status written = os::write_all(STDOUT_FILENO, output_);
  if (written) output_.clear();  // Otherwise the last flush fails too, and that one is always heeded.
  if (!written && errno == EPIPE) _exit(0);  // Where SIGPIPE is ignored, and so did not end us quietly.
  if (!written) return server_error("io", "stdout: " + written.error().message);
  return {};
}

void Tool::warn(std::string_view text) { to_stderr(fmt::format("warning: {}\n", text)); }

void Tool::hint(std::string_view text) {
  if (!terminal_ || json_) return;
  std::ignore = flush();  // It follows what was printed before it.
  to_stderr(fmt::format("{}\n", text));
}

bool Tool::will_confirm() const { return terminal_ && !json_ && !has("--yes"); }

bool Tool::confirm(std::string_view question, const Strings& items) {
  if (!will_confirm()) return true;
  std::ignore = flush();
  for (const std::string& item : items) to_stderr("  " + escape_controls(item) + "\n");
  to_stderr(fmt::format("{} [y/N] ", question));
  std::array<char, 64> typed{};
  if (const auto terminal = os::open_file("/dev/tty", O_RDONLY))
    std::ignore = read(terminal->get(), typed.data(), typed.size() - 1);
  const std::string_view answer = trim(typed.data());
  if (answer == "y" || answer == "Y" || answer == "yes") return true;
  line("aborted");
  return false;
}

void Tool::report(const Error& error) {
  exit_code_ = exit_code_of(error.code);
  if (json_) {
    const ShownError shown{error.code, error.message,
                           error.details.empty() ? std::nullopt : std::optional(error.details)};
    output_ += R"({"ok":false,"error":)" + wire::to_json(shown) + "}\n";
  } else {
    std::ignore = flush();
    to_stderr("error: " + describe(error) + "\n");
  }
}

int Tool::finish(const Status& status) {
  if (!status) report(status.error());
  if (const Status flushed = flush(); !flushed) {
    json_ = false;
    output_.clear();
    report(flushed.error());
  }
  return exit_code_;
}

}  // namespace orcr::cli
