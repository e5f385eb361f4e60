// One herdr session, across its servers' restarts. Its calls block, so they run on a thread, one at a time.
#pragma once

#include <deque>

#include "common/protocol/terminal.h"
#include "common/service/loop.h"
#include "services/herdr/api.h"

namespace orcr::herdr {

inline constexpr const char* kSocketFile = "herdr.sock";

// Where herdr keeps its default session, and the others beneath `sessions`.
Path config_folder();
Path folder_of(const std::string& session);

// What a terminal id says: "SESSION/TERMINAL", and for a stranger "/GROUP" too.
struct Address {
  std::string session;
  std::string terminal;
  std::optional<int64_t> group = {};  // The process group that must have the keyboard.

  static Address of(std::string_view terminal_id);
  [[nodiscard]] std::string text() const;
};

// What is of use in herdr's record of a pane.
struct PaneRecord {
  std::string pane_id;
  std::string terminal_id;
  std::string workspace_id;
  std::string tab_id;
  std::string label;
  std::string cwd;
  std::string foreground_cwd;
  std::string agent;
  std::string agent_status;
  ORCR_FIELDS(PaneRecord, pane_id, terminal_id, workspace_id, tab_id, label, cwd, foreground_cwd, agent,
              agent_status);
};

struct ForegroundProcess {
  std::string cmdline;
  ORCR_FIELDS(ForegroundProcess, cmdline);
};

struct PaneProcesses {
  int shell_pid = 0;  // Its first process, shell or not.
  int foreground_process_group_id = 0;
  std::vector<ForegroundProcess> foreground_processes;
  ORCR_FIELDS(PaneProcesses, shell_pid, foreground_process_group_id, foreground_processes);
};

Error pane_gone();

class Session {
 public:
  Session(Loop& loop, std::string name) : loop_(loop), name_(std::move(name)) {}

  // Runs `work` on the thread when its turn comes, then `done` with its result on the loop.
  template <class Work, class Then>
  void run(const Work& work, const Then& done) {
    queue_.emplace_back([=, this] {
      loop_.offload(work, [=, this](const auto& result) {
        queue_.pop_front();
        if (!queue_.empty()) queue_.front()();
        done(result);
      });
    });
    if (queue_.size() == 1) queue_.front()();
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Path socket() const { return folder_of(name_) / kSocketFile; }

  // The rest is for work.

  // True if this server is new to the bridge.
  Result<bool> connect();
  // Starts a server that outlives the bridge, and connects to it.
  Status start(const Path& program);

  Result<wire::Document> call(std::string_view method, Params params = {});
  // `list` is "pane" or "agent".
  Result<std::vector<PaneRecord>> records(const std::string& list);
  Result<PaneProcesses> processes(const PaneRecord& pane);
  // The pane as it is now, or `not_found`.
  Result<PaneRecord> find(const Address& address);

 private:
  Result<PaneRecord> find_terminal(const std::string& terminal);

  Loop& loop_;
  const std::string name_;
  std::deque<Action> queue_;
  std::optional<Api> api_;
  std::map<std::string, std::string> pane_ids_;  // By terminal, as last listed.
};

// Each session that has been asked about.
class Sessions {
 public:
  explicit Sessions(Loop& loop) : loop_(loop) {}
  Session& operator[](const std::string& name) {
    return sessions_.try_emplace(name, loop_, name).first->second;
  }

 private:
  Loop& loop_;
  std::map<std::string, Session> sessions_;
};

}  // namespace orcr::herdr
