// The files in which an agent's provider says what it is doing: the spool, its transcript and its pulse.
#pragma once

#include "services/agents/records.h"

namespace orcr::agents {

class Feeds {
 public:
  // `changed` is called when there may be more to read, or the job's state has changed.
  Feeds(Loop& loop, Record& record, Action changed)
      : loop_(loop), record_(record), changed_(std::move(changed)) {}

  Status watch();
  // What is new, in order. It moves the record's offsets on.
  Signals read();
  [[nodiscard]] bool has_backlog() const { return static_cast<bool>(backlog_); }

 private:
  void read_spool(Signals& signals);
  void read_transcript(Signals& signals, int64_t end);
  void count_subagents();
  std::optional<Pulse> read_pulse();
  void follow_session();
  std::string next_lines(const Path& file, int64_t& offset, int64_t end);

  Loop& loop_;
  Record& record_;
  Action changed_;
  Watch folder_;
  Watch transcript_;
  Watch pulse_;
  Watch backlog_;
  std::string followed_transcript_;
  std::string pulse_file_;
};

}  // namespace orcr::agents
