#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "tools/server/verbs.h"

namespace orcr::server_tool {
namespace {

struct LogLines {
  Strings lines;
  ORCR_FIELDS(LogLines, lines);
};

struct LogLine {
  std::string line;
  ORCR_FIELDS(LogLine, line);
};

// Whole lines, as they are added to a file that may be missing or be rotated away.
class LogReader {
 public:
  explicit LogReader(Path path) : path_(std::move(path)) {}

  Strings new_lines() {
    if (file_) unread_ += os::read_all(file_.get()).value_or("");
    std::error_code missing;
    if (!std::filesystem::equivalent(path_, "/proc/self/fd/" + std::to_string(file_.get()), missing)) {
      file_ = os::open_file(path_, O_RDONLY).value_or(os::Fd());
      if (file_) unread_ += os::read_all(file_.get()).value_or("");
    }
    const size_t whole = unread_.rfind('\n') + 1;
    const auto views = lines_of(std::string_view(unread_).substr(0, whole));
    Strings lines(views.begin(), views.end());
    unread_.erase(0, whole);
    return lines;
  }

 private:
  Path path_;
  os::Fd file_;
  std::string unread_;
};

Status follow(cli::Tool& tool, LogReader& reader, Strings lines, const Path& folder) {
  ORCR_CHECK(os::make_directories(folder));
  const os::Fd changes(inotify_init1(IN_CLOEXEC));
  if (inotify_add_watch(changes.get(), folder.c_str(), IN_MODIFY) < 0)
    return system_error("watch " + folder.string());
  std::array<char, 4096> ignored{};
  do {
    for (const Strings& batch : {std::exchange(lines, {}), reader.new_lines()}) {
      for (const std::string& line : batch)
        tool.result(LogLine{line}, [&](const LogLine&) { tool.paragraph(line); });
    }
    ORCR_CHECK(tool.flush());
  } while (read(changes.get(), ignored.data(), ignored.size()) > 0);
  return system_error("watch " + folder.string());
}

Status logs(cli::Tool& tool) {
  const auto tail = ORCR_TRY(tool.number("--tail"));
  const Path file = ORCR_TRY(tool.home())->log_file();
  LogReader reader(file);
  Strings lines = reader.new_lines();
  if (tail && std::cmp_less(*tail, lines.size())) lines.erase(lines.begin(), lines.end() - *tail);
  if (tool.has("--follow")) return follow(tool, reader, std::move(lines), file.parent_path());
  tool.result(LogLines{lines}, [&](const LogLines&) {
    for (const std::string& line : lines) tool.paragraph(line);
  });
  return {};
}

}  // namespace

cli::Verb logs_verb() {
  return {"logs",
          "Print the server's log",
          {{"--tail", "N", "Only the last N records"},
           {"-f,--follow", "", "Go on printing records as they are written"}},
          logs};
}

}  // namespace orcr::server_tool
