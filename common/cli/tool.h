// What a verb works with: its arguments, the server, and its output.
#pragma once

#include <fmt/format.h>

#include "common/bus/client.h"
#include "common/cli/table.h"
#include "common/cli/verb.h"

namespace orcr::cli {

// Every declared option has an entry. "--" holds the operands that followed a `--`.
using Arguments = std::map<std::string, Strings, std::less<>>;

inline constexpr Option kYes{"-y,--yes", "", "Do not ask for confirmation"};

class Tool {
 public:
  Tool(Arguments arguments, bool json);

  // Arguments, by their declared name: "--prompt", "TARGET".
  [[nodiscard]] bool has(std::string_view name) const { return !values(name).empty(); }
  [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
  [[nodiscard]] const Strings& values(std::string_view name) const;
  Result<std::optional<Duration>> duration(std::string_view name) const;
  Result<std::optional<int>> number(std::string_view name, int least = 0) const;
  template <wire::Choice E>
  Result<std::optional<E>> choice(std::string_view name) const {
    const auto word = value(name);
    if (!word) return std::optional<E>();
    if (const auto chosen = enum_named<E>(*word)) return chosen;
    return bad_choice(name, *word, wire::kTypeOf<E>.choices);
  }
  // The value, or all of stdin where it is "-".
  Result<std::optional<std::string>> text(std::string_view name, size_t limit) const;
  // The values, with "-" replaced by the first field of each line of stdin. None given is `target_required`;
  // empty input gives an empty list, for which a verb does nothing.
  Result<Strings> targets(std::string_view name) const;
  static std::string_view first_field(std::string_view line);

  // The server, which is started if need be.
  Result<const Home*> home();
  Result<bus::Client*> client();
  template <Request R>
  Result<typename R::Response> call(R request) {
    const wire::Raw body = ORCR_TRY(call_packed(std::move(request)));
    return wire::unpack<typename R::Response>(body.bytes);
  }
  // Fills in `caller_id` and `caller_path`, where the request has them.
  template <Request R>
  Result<wire::Raw> call_packed(R request) {
    if constexpr (requires { request.caller_id; }) request.caller_id = os::variable("ORCR_ID");
    if constexpr (requires { request.caller_path; }) request.caller_path = os::variable("ORCR_PATH");
    return exchange(R::kMethod, wire::pack(request));
  }
  // At a terminal, a call that takes long shows a line with its time and these words; with "", none.
  void progress(std::string label) { progress_ = std::move(label); }
  // The same line for other long work, for as long as the result is kept.
  [[nodiscard]] std::shared_ptr<void> busy(const std::string& label);

  // Prints a result: its envelope under --json, else whatever `for_people(result)` prints. Streams call it
  // for each batch.
  template <class T, class Show>
  void result(const T& value, Show for_people) {
    if (json_) {
      envelope(wire::pack(value));
    } else {
      for_people(value);
    }
  }
  // Calls, and prints the response so. Under --json it is never unpacked.
  template <Request R, class Show>
  Status show(R request, Show for_people) {
    const wire::Raw body = ORCR_TRY(call_packed(std::move(request)));
    if (json_) {
      envelope(body);
    } else {
      for_people(ORCR_TRY(wire::unpack<typename R::Response>(body.bytes)));
    }
    return {};
  }

  // Stdout is buffered, and flushed before each call to the server and at the end.
  void write(std::string_view bytes) { output_ += bytes; }
  void print(const Table& table) { write(table.render(terminal_)); }
  // One line, with control characters escaped but for tabs.
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    write_line(fmt::format(format, std::forward<Args>(args)...));
  }
  // Someone's text of many lines: exact in a pipe, harmless at a terminal, and ending in a newline.
  void paragraph(std::string_view text);
  Status flush();

  // To stderr: a warning always, a hint only at a terminal and without --json.
  static void warn(std::string_view text);
  void hint(std::string_view text);

  // Asks, if stdout is a terminal and neither kYes nor --json was given. On a no it prints "aborted".
  bool confirm(std::string_view question, const Strings& items);
  [[nodiscard]] bool will_confirm() const;

  // Prints an error and takes its exit code, for a verb that goes on to its other targets.
  void report(const Error& error);

  // For a result that is printed as a success, but must not exit 0.
  void exit_with(int code) { exit_code_ = code; }

  [[nodiscard]] bool json() const { return json_; }
  [[nodiscard]] bool at_terminal() const { return terminal_; }

  // Prints the error, if any, flushes, and gives the exit code.
  int finish(const Status& status);

 private:
  static Error bad_choice(std::string_view name, const std::string& word,
                          std::span<const std::string_view> choices);
  Result<wire::Raw> exchange(const Method& method, const wire::Raw& body);
  void envelope(const wire::Raw& result);
  void write_line(std::string_view text);

  Arguments arguments_;
  bool json_;
  bool terminal_;
  int exit_code_ = 0;
  std::string output_;
  std::string progress_ = "working";
  std::optional<Home> home_;
  std::unique_ptr<bus::Client> client_;
};

}  // namespace orcr::cli
