// What `orcr swarm` and `orcr work` share: starting a run, and showing it until it is over.
#pragma once

#include "common/cli/tool.h"
#include "common/protocol/journal.h"
#include "common/protocol/swarm.h"

namespace orcr::swarm_tool {

inline constexpr cli::Option kBaseBranch{"--base-branch", "BRANCH",
                                         "Land on this branch; default: the one checked out"};
inline constexpr cli::Option kAgent{"-a,--agent", "PROVIDER", "The workers' provider"};
inline constexpr cli::Option kModel{"--model", "MODEL", "The workers' model, whatever the tier"};
inline constexpr cli::Option kTrust{"--trust", "", "Accept the provider's folder-trust question"};
inline constexpr cli::Option kOnlyBranch{"--base-branch", "BRANCH",
                                         "Only the swarm that lands on this branch"};

// From the four options above.
Result<RunOptions> run_options(const cli::Tool& tool);

// What every event about work has.
struct LogLine {
  int64_t seq = 0;
  Timestamp ts = 0;
  std::string kind;
  std::string project;
  std::optional<std::string> run;
  std::optional<std::string> task;
  std::optional<std::string> stage;
  std::optional<Outcome> outcome;
  std::optional<RunState> state;
  std::optional<std::string> commit;
  std::optional<bool> ok;
  std::string message;
  ORCR_FIELDS(LogLine, seq, ts, kind, project, run, task, stage, outcome, state, commit, ok, message);
};

LogLine log_line_of(const JournalEntry& entry);
// The stage or the outcome, in a word.
std::string label_of(const LogLine& line);
std::string clock_time(Timestamp time);

// Reads a project's events from the journal, a page at a time.
class RunLog {
 public:
  RunLog(cli::Tool& tool, Project project, int64_t since, std::optional<std::string> task = {});

  Result<std::vector<LogLine>> read(bool wait);
  [[nodiscard]] bool caught_up() const { return caught_up_; }

  void print(const LogLine& line) const;
  // Prints the events of a run, and of its tasks, until it has stopped.
  Status follow_run(const std::string& run);

 private:
  cli::Tool& tool_;
  Project project_;
  JournalRead read_;
  bool caught_up_ = false;
};

struct RunEnd {
  RunSummary summary;
  bool interrupted = false;
};
// Shows the run, unless --json was given. Ctrl-C stops it, with its work saved.
Result<RunEnd> see_through(cli::Tool& tool, const Project& project, const RunStarted& started);

// Runs orcr-top until it quits. False where there is no terminal that it can draw on. Afterwards, a signal
// that ended it still waits for `see_through`.
bool show_dashboard(cli::Tool& tool, const Strings& options = {});

void print_needs(cli::Tool& tool, const std::vector<Need>& needs);

inline constexpr int kInterruptedExit = 130;

}  // namespace orcr::swarm_tool
