// The dispatcher's methods.
#pragma once

#include "services/dispatcher/dispatcher.h"

namespace orcr::dispatch {

class Commands {
 public:
  Commands(Service& service, Roster& roster, Dispatcher& dispatcher)
      : service_(service), roster_(roster), dispatcher_(dispatcher) {}

  // starting.cpp
  void handle(const SwarmStart& request, const Reply<RunStarted>& reply);
  void handle(const WorkStart& request, const Reply<RunStarted>& reply);
  void handle(const WorkPreview& request, const Reply<WorkPlan>& reply);
  // steering.cpp
  void handle(const SwarmWait& request, const Reply<RunSummary>& reply);
  void handle(const SwarmDirect& request, const Reply<RunViews>& reply);
  void handle(const SwarmCleanup& request, const Reply<Removals>& reply);
  void handle(const WorkDecide& request, const Reply<ManyTasks>& reply);
  void handle(const WorkCancel& request, const Reply<ManyTasks>& reply);
  void handle(const WorkCheckout& request, const Reply<CheckedOut>& reply);
  // status.cpp
  void handle(const SwarmStatus& request, const Reply<SwarmReport>& reply);

 private:
  struct Draft {
    RunRecord record;
    Environment env;
    Strings warnings;
  };
  // Checks orcr.json and the repository, and answers any fault itself.
  template <class T>
  void draft_run(const RunOptions& options, const std::optional<Environment>& env, const Reply<T>& reply,
                 std::function<void(Draft)> then);
  Result<RunStarted> start_swarm(Draft draft);
  Result<RunStarted> start_work(Draft draft, const Task& task);
  Result<Run*> open_run(Draft& draft);
  void direct(const SwarmDirect& request, const Reply<RunViews>& reply, const std::optional<GitSetup>& git);
  void direct_run(Run& run, const SwarmDirect& request, const std::optional<GitSetup>& git);
  [[nodiscard]] RunView view_of(const Run& run) const;
  SwarmReport report_on(const Project& project);

  // Calls `then` with the response, or passes the error on to the caller.
  template <Request R, class T, class Then>
  void consult(const R& request, const Reply<T>& reply, Then then) {
    service_.call(request,
                  [reply, then = std::move(then)](Result<typename R::Response> result) mutable {
                    if (!reply.is_open()) return;  // If the caller comes back, so will its request.
                    result ? then(std::move(*result)) : reply(result.error());
                  },
                  {.patient = false});
  }

  Service& service_;
  Roster& roster_;
  Dispatcher& dispatcher_;
};

// What agents, gates and git are given of a caller's environment.
Environment environment_for_work(const std::optional<Environment>& callers, const Home& home);

template <class T>
void Commands::draft_run(const RunOptions& options, const std::optional<Environment>& env,
                         const Reply<T>& reply, std::function<void(Draft)> then) {
  auto checked = read_project_config(options.project.root);
  if (!checked) return reply(checked.error());
  Draft draft{{.options = options, .config = std::move(checked->config)},
              environment_for_work(env, service_.home()),
              std::move(checked->warnings)};
  const RepoInspect inspect{options.project, options.folder.value_or(options.project.root),
                            options.base_branch, draft.env};
  consult(inspect, reply, [draft = std::move(draft), then = std::move(then)](const GitSetup& git) mutable {
    draft.record.git = git;
    draft.record.branch = draft.record.options.base_branch.value_or(git.checked_out.value_or("main"));
    then(std::move(draft));
  });
}

}  // namespace orcr::dispatch
