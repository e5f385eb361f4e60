// orcr-runlog: runs a loop's command and logs its output, whether or not the server is there.
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "common/os/streaming.h"
#include "common/protocol/loops.h"

namespace orcr {
namespace {

class RunLog {
 public:
  RunLog(Path file, int64_t max_bytes, int max_files)
      : file_(std::move(file)), max_bytes_(max_bytes), max_files_(max_files) {}

  void take(int stream, std::string_view bytes) {
    constexpr size_t kLongestLine = 65536;
    std::string& partial = partial_.at(stream - 1);
    partial += bytes;
    const size_t whole = partial.size() > kLongestLine && !contains(partial, "\n")
                             ? head_of(partial, kLongestLine).size()
                             : partial.rfind('\n') + 1;
    std::string records;
    for (const std::string_view line : lines_of(std::string_view(partial).substr(0, whole))) {
      records +=
          wire::to_json(RunLogLine{now(), stream == 1 ? "stdout" : "stderr", std::string(line)}) + "\n";
      if (std::ssize(records) > max_bytes_ / 4) write(std::exchange(records, {}));
    }
    write(records);
    partial.erase(0, whole);
  }

  void finish() {
    for (const int stream : {1, 2}) {
      if (!partial_.at(stream - 1).empty()) take(stream, "\n");
    }
  }

 private:
  void write(const std::string& records) const {
    if (!records.empty()) std::ignore = os::append_rotating(file_, records, max_bytes_, max_files_);
  }

  Path file_;
  int64_t max_bytes_;
  int max_files_;
  std::array<std::string, 2> partial_;
};

// It ends as the command did, so that the shim records that.
int log_run(const Strings& words) {
  RunLog log(words[0], parse_integer(words[1]).value_or(1),
             static_cast<int>(parse_integer(words[2]).value_or(1)));
  std::ignore = std::signal(SIGTERM, SIG_IGN);  // The command gets its own, and may have last words.
  const auto exit = os::run_streaming({.argv = {words.begin() + 3, words.end()}},
                                      [&](int stream, std::string_view bytes) { log.take(stream, bytes); });
  if (!exit) log.take(2, exit.error().message);
  log.finish();
  if (exit && exit->signal != 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::ignore = std::signal(exit->signal, SIG_DFL);
    std::ignore = std::raise(exit->signal);
  }
  return exit ? exit->code : 127;
}

}  // namespace
}  // namespace orcr

int main(int argc, char** argv) {
  if (argc > 4) return orcr::log_run({argv + 1, argv + argc});
  std::ignore =
      orcr::os::write_all(STDERR_FILENO, "usage: orcr-runlog FILE MAX_BYTES MAX_FILES COMMAND...\n");
  return 1;
}
