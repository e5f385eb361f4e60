// A job is a command under the shim. Its whole state is one folder, so it outlives whoever started it, and
// anyone can pick it up again. See orcr-shim(8).
#pragma once

#include "common/os/process.h"

namespace orcr::os {

struct JobLaunch {
  Strings argv;
  std::string cwd;
  Environment env;
  std::optional<std::string> output;  // Append stdout and stderr to this file; unset: keep the shim's.
  std::optional<std::string> errors;  // Append stderr alone to this file.
  std::optional<Duration> timeout;    // Of awake time.
  Duration grace = seconds(5);        // Between TERM and KILL.
  ORCR_FIELDS(JobLaunch, argv, cwd, env, output, errors, timeout, grace);
};

struct JobState {
  ProcessId shim;
  int pid = 0;  // The command's, once it runs.
  int64_t pid_started = 0;
  Timestamp started_at = 0;
  std::optional<Exit> exit;  // 127 or 126, with `failure`, if it could not be started.
  std::optional<std::string> failure;
  bool timed_out = false;
  bool stopped = false;  // The shim was told to end it.
  bool hung_up = false;  // Its terminal went away.
  ORCR_FIELDS(JobState, shim, pid, pid_started, started_at, exit, failure, timed_out, stopped, hung_up);
};

class Job {
 public:
  static constexpr const char* kLaunchFile = "job.launch";
  static constexpr const char* kStateFile = "job.json";  // One state a line. Its shim holds a lock on it.

  explicit Job(Path folder) : folder_(std::move(folder)) {}
  [[nodiscard]] const Path& folder() const { return folder_; }

  // Writes the private launch file, which the shim deletes once it has started.
  Status prepare(const JobLaunch& launch) const;
  [[nodiscard]] bool is_prepared() const;
  // Runs the prepared job. However often this is run, the job starts once.
  [[nodiscard]] Strings shim_command() const;

  // Unset until the shim has started.
  [[nodiscard]] std::optional<JobState> state() const;

  // Ends the whole process tree, or keeps it from ever starting. Returns the shim, if there is one to await.
  [[nodiscard]] std::optional<ProcessId> stop() const;

  // For when the shim itself was killed: ends what can still be traced to the job.
  void kill_orphans() const;

 private:
  Path folder_;
};

}  // namespace orcr::os
