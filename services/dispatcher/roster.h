// The dispatcher's state: runs, works and paused providers, in memory and in its database.
#pragma once

#include "common/service/service.h"
#include "services/dispatcher/schedule.h"

namespace orcr::dispatch {

// The name under which tasks are claimed.
inline constexpr const char* kOwner = "orcr";

struct ManagerState {
  std::string uuid;
  int64_t tokens = 0;
  std::map<std::string, int> told;  // How often, of each task.
  Strings inbox;
  Strings telling;  // In the turn under way.
  int turns = 0;
  bool delivered = false;
  ORCR_FIELDS(ManagerState, uuid, tokens, told, inbox, telling, turns, delivered);
};

// A stopped run is kept until the last of its works, such as a held change, has ended.
struct RunRecord {
  std::string id;
  RunOptions options;
  std::string branch;
  GitSetup git;
  ProjectConfig config;  // The last valid orcr.json.
  TaskScope scope;
  std::optional<std::string> task;  // For `orcr work`.
  int workers = 1;
  bool until_done = false;
  std::optional<Duration> timeout;
  int64_t started_awake = 0;
  std::optional<ManagerState> manager;
  RunState state = RunState::running;
  Timestamp started_at = 0;
  int64_t landed = 0;
  RunSummary summary;  // So far.
  ORCR_FIELDS(RunRecord, id, options, branch, git, config, scope, task, workers, until_done, timeout,
              started_awake, manager, state, started_at, landed, summary);
};

struct Run : RunRecord {
  Environment env = {};
  Crew crew = {};
  std::filesystem::file_time_type config_written = {};
  bool stale = true;  // The task store may have more for it.
  Watch fetching = {};
  Watch finishing = {};
  Watch deferral = {};
  Watch deadline = {};
  Watch managing = {};

  [[nodiscard]] const Project& project() const { return options.project; }
  [[nodiscard]] Site site_for(const Work& work) const;
};

Environment variables_for(const Work& work);
Crew crew_for(const RunOptions& options, const ProjectConfig& project, const Config& server);

class Roster {
 public:
  static Migrations migrations();
  Roster(Service& service, Store& store);

  std::map<std::string, Run> runs;
  std::map<std::string, Work> works;  // By key.
  std::map<std::string, ProviderPause> pauses;

  [[nodiscard]] Works all_works() const;
  [[nodiscard]] Works works_in(const std::string& project) const;
  [[nodiscard]] Works works_of(const Run& run) const;
  Work* find(const Project& project, const std::string& task);
  Work* employer_of(const std::string& agent);
  // With orcr.json as it is now.
  Run& run_of(const Work& work);
  void read_config(Run& run);

  Result<Run*> add(RunRecord record, Environment env);
  void save(const Run& run);
  void save(const Work& work);
  void save_pauses();
  void drop(const Run& run);
  void drop(const Work& work);

  void note_landing(Run& run, const std::string& task);
  // Completes the summary with what the run landed, and keeps it.
  void keep_summary(Run& run);
  std::optional<RunSummary> summary_of(const std::string& run);
  std::optional<RunSummary> last_summary_in(const Project& project);

  template <Event E>
  void emit(std::string_view ref, const E& event) {
    store_.write([&] { store_.emit(ref, event); });
  }
  void announce(const Run& run, std::string message) {
    emit(run.id, SwarmChanged{run.project().id, run.id, run.state, std::move(message)});
  }

 private:
  [[nodiscard]] Path env_file(const std::string& run) const;
  void execute(std::string_view sql, db::Params params);

  Service& service_;
  Store& store_;
};

}  // namespace orcr::dispatch
