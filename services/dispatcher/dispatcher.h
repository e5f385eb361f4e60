// Drives every work through the pipeline, and keeps every run's slots full.
#pragma once

#include "common/protocol/agent_events.h"
#include "services/dispatcher/request.h"

namespace orcr::dispatch {

class Dispatcher {
 public:
  // Takes up whatever the roster says was under way.
  Dispatcher(Service& service, Roster& roster);

  // dispatcher.cpp
  void begin(Run& run, const Task& task, Stage stage);
  // Moves a work that a stopped run left waiting.
  void adopt(Run& run, Work& work);
  void feed(const std::string& key, const Input& input);
  // Stops its works now, but for those that are held.
  void cut_short(Run& run, const Ending& ending);
  void halt(Run& run, const Error& error);
  void watch_deadline(Run& run);
  // Once the task has no work under way.
  void after_work(const std::string& key, Action action);

  // providers.cpp
  void resume_providers();

  // runs.cpp
  void schedule();
  void after_run(const std::string& run, Action action);
  // Why it takes no new tasks, if it takes none.
  [[nodiscard]] std::optional<std::string> hindrance(const Run& run) const;

 private:
  // dispatcher.cpp
  void make_request(const Work& work);
  void apply(Run& run, const Work& work, Effects effects);
  void conclude(Run& run, const Work& work);
  void spend(Run& run, int64_t tokens);

  // hearing.cpp
  void listen();
  void hear(const JournalEntry& entry);
  void hear_usage(const AgentUsage& usage);
  void look_again(const std::string& project);
  void compare_claims();

  // providers.cpp
  void pause_provider(const ProviderPause& pause);
  void watch_pauses();
  void make_room();

  // runs.cpp
  void tend(Run& run);
  int fill_slots(Run& run);
  void fetch(Run& run, int room);
  void fetch_failed(Run& run, const Error& error);
  void admit(Run& run, const Candidates& candidates, int asked_for);
  [[nodiscard]] bool advances(const Work& work) const;
  [[nodiscard]] bool is_spent(const Run& run, int room) const;
  void finish(Run& run);
  bool withdraw_stranded(Run& run);
  void sum_up(Run& run, const std::vector<Task>& left);

  // manager.cpp
  void tell_manager(Run& run, const std::string& task, const std::string& news, int at_most);
  void find_childless_epics(Run& run);
  void tend_manager(Run& run);
  void await_manager(Run& run, int denials);
  void end_manager_turn(Run& run, bool keep_agent);

  Service& service_;
  Roster& roster_;
  std::map<std::string, std::unique_ptr<StepRequest>> requests_;  // By work's key.
  std::multimap<std::string, Action> waiters_;                    // By work's key or run's id.
  Watch scheduling_;
  Watch unpausing_;
  Watch making_room_;
};

// What a work that waits for a person needs of them.
Need need_of(const Work& work);
Need need_of(const ProviderPause& pause);
Need need_of(const Task& set_aside);

}  // namespace orcr::dispatch
