// One agent, from its start until its processes are gone: it feeds the turn tracker and acts on the result.
#pragma once

#include "services/agents/courier.h"
#include "services/agents/feeds.h"
#include "services/agents/screen_watch.h"

namespace orcr::agents {

class LiveAgent {
 public:
  LiveAgent(Service& service, Records& records, RecordPtr record, Action changed);

  // From the queue.
  void start();
  // After a restart: whatever was under way is finished.
  void resume();

  // Reads what its provider has signalled, and acts on it.
  void look();
  void park();
  // What the bridge now sees of an unmanaged agent.
  void mirror(const Stranger& seen);
  // An unmanaged agent that vanishes has no reason.
  void end(std::optional<ExitReason> reason, std::optional<std::string> detail = {});

  Courier& courier() { return courier_; }
  [[nodiscard]] bool has_pane() const { return static_cast<bool>(shim_exit_); }

 private:
  void open_pane(bool maybe_running);
  void take(const Signal& signal);
  void settle();
  void arm_alarm();
  void check_job(const os::JobState& state);
  void on_job_end(const os::JobState& state);
  void set_status(AgentStatus status);
  void set_pane(const Pane& pane, const std::string& workspace);
  void place_pane();
  void mark_pane();
  void let_stranger_go();
  void report_usage();
  void save();
  [[nodiscard]] std::string wanted_workspace() const;

  Service& service_;
  Records& records_;
  RecordPtr record_;
  Agent& agent_;
  Action changed_;
  os::Job job_;
  Feeds feeds_;
  Courier courier_;
  ScreenWatch screen_watch_;
  Watch terminal_call_;
  Watch marking_;
  std::optional<AgentStatus> marked_;
  Watch shim_exit_;
  bool shim_gone_ = false;
  Watch alarm_;
  wire::Raw alarmed_turn_;  // The turn as it stood when the alarm was set.
  wire::Raw saved_;
};

}  // namespace orcr::agents
