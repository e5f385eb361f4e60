// The inside of `step`. pipeline.cpp has a task's frame, turns.cpp its agents, and judging.cpp its change.
#pragma once

#include <fmt/format.h>

#include "services/dispatcher/pipeline.h"

namespace orcr::dispatch {

class Stepper {
 public:
  Stepper(Work& work, const Rules& rules) : work_(work), rules_(rules), config_(rules.config) {}
  Effects effects() && { return std::move(effects_); }

  // pipeline.cpp
  void on(const Done& done);
  void on(const Error& error);
  void on(const input::Hindered& hindered);
  void on(const input::Unhindered& unhindered);
  void on(const Claim& claim);
  void on(const Workspace& workspace);
  void on(const Released& released);
  void on(const input::Granted& granted);
  void on(const input::Resumed& resumed);
  void on(const input::Stop& stop);
  // turns.cpp
  void on(const Agent& launched);
  void on(const input::TurnEnded& turn);
  void on(const input::Stalled& stalled);
  void on(const input::Usage& usage);
  void on(const input::Stirred& stirred);
  void on(const input::Evicted& evicted);
  // judging.cpp
  void on(const Change& change);
  void on(const CheckResult& result);
  void on(const Landing& landing);
  void on(const input::Decided& decided);

 private:
  void go(Stage stage);
  void wait_for(Stage stage, std::string what);
  void say(std::string_view stage, std::string message, bool ok = true);
  void pass(std::string_view stage, std::string message, std::string evidence = {});
  void heal(Sign sign, std::string message);
  bool finish_chore(const Error* error);
  void report();
  void fail_attempt(std::string_view stage, const std::string& output);
  void back_to_worker(bool needs_turn);
  void give_up_on(const Error& error);
  void end(Ending ending);
  void set_aside(std::string reason) { end({Outcome::set_aside, std::move(reason)}); }
  void halt(Error error);
  void landed(const std::string& commit);

  void converse();
  void dismiss(std::optional<Hand>& hand);
  void count_usage(Hand& hand, const Tokens& tokens, std::optional<int> context_percent);
  bool stop_if_over_budget();
  [[nodiscard]] bool is_full(const Hand& hand) const;
  void replied(const std::string& reply);
  void blocked(const Agent& agent);
  void continue_later(const Agent& agent);
  void lose_agent(Sign sign, const std::string& what);
  void hand_over(const std::string& note);

  void prove();
  void prove_green();
  void checked_red(const CheckResult& result);
  void checked_base(const CheckResult& result);
  void suspect(const std::string& output);
  void review();
  void reviewed(const std::string& reply);
  void review_failed(const std::string& why);
  void park();
  void parked();

  Work& work_;
  const Rules& rules_;
  const ProjectConfig& config_;
  Effects effects_;
};

}  // namespace orcr::dispatch
