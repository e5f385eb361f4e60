#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "common/protocol/task_storage.h"
#include "tools/task/editing.h"
#include "tools/task/spool.h"

namespace orcr::task_tool {
namespace {

// While it lives, a line on stderr follows the import of that file.
class ProgressLine {
 public:
  ProgressLine(const Home& home, const std::string& file, os::Pipe stop)
      : stop_(std::move(stop)), thread_([this, home, file] { follow(home, file); }) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { std::ignore = os::write_all(stop_.writer.get(), "."); }

 private:
  void follow(const Home& home, const std::string& file) const {
    bus::Client client(home);
    client.interrupt_on(stop_.reader.get());
    bool shown = false;
    for (; const auto step = client.call(TaskImportProgress{file}); shown = true) {
      fmt::print(stderr, "\r\x1b[K{} {} records", step->stage, step->records);
    }
    if (shown) fmt::print(stderr, "\r\x1b[K");
  }

  os::Pipe stop_;
  std::jthread thread_;
};

// The service reads a copy, so that stdin and pipes work, and no editor can change the file under it.
Status copy_input(const std::string& name, const Spool& spool) {
  if (name != "-" && !os::exists(name))
    return not_found(fmt::format("no file {}; name a JSON Lines file, or - for stdin", name));
  const os::Fd input = name == "-" ? os::Fd(dup(STDIN_FILENO)) : ORCR_TRY(os::open_file(name, O_RDONLY));
  const os::Fd copy = ORCR_TRY(os::open_file(spool.path(), O_WRONLY | O_CREAT));
  ORCR_CHECK(check_import_size(name == "-" ? 0 : os::size_of(name)));
  std::string piece(size_t{1} << 16, '\0');
  for (size_t copied = 0;;) {
    const ssize_t count = read(input.get(), piece.data(), piece.size());
    if (count == 0) return {};
    if (count < 0) return system_error("read " + name);
    ORCR_CHECK(check_import_size(copied += count));
    ORCR_CHECK(os::write_all(copy.get(), std::string_view(piece).substr(0, count)));
  }
}

Status import_tasks(Tool& tool) {
  const Project project = ORCR_TRY(git::current_project());
  const Home& home = *ORCR_TRY(tool.home());
  const Spool spool(home);
  ORCR_CHECK(copy_input(tool.value("FILE").value_or(""), spool));
  tool.progress("");
  std::optional<ProgressLine> progress;
  if (isatty(STDERR_FILENO) != 0) progress.emplace(home, spool.path(), ORCR_TRY(os::make_pipe()));
  ORCR_TRY(tool.client())->interrupt_on_signals();
  return tool.show(TaskImport{project, spool.path(), caller_task()}, [&](const ImportReport& report) {
    progress.reset();
    for (const std::string& warning : report.warnings) Tool::warn(warning);
    tool.line("{} created, {} updated, {} unchanged, {} skipped", report.created, report.updated,
              report.unchanged, report.skipped);
  });
}

}  // namespace

Verb import_verb() {
  return {"import",
          "Merge tasks from an export, a beads issues.jsonl or `orcr plan`",
          {{"FILE", "", "JSON Lines; - is stdin"}},
          import_tasks};
}

}  // namespace orcr::task_tool
