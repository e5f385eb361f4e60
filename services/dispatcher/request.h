// Makes the one request that a work's state calls for, and hands its answer to the pipeline.
#pragma once

#include "services/dispatcher/pipeline.h"
#include "services/dispatcher/prompts.h"
#include "services/dispatcher/roster.h"

namespace orcr::dispatch {

// Dropping it abandons the request, so no answer to an earlier step is ever heard.
class StepRequest {
 public:
  // It may drop this StepRequest.
  using Answer = std::function<void(const Input&)>;

  StepRequest(Service& service, const Run& run, const Work& work, Answer answer);
  StepRequest(const StepRequest&) = delete;
  StepRequest& operator=(const StepRequest&) = delete;

 private:
  void make();
  void make_for_stage();
  void check(CheckPlace place, std::optional<std::string> commit, Strings commands, bool is_gate = false);
  void collect();
  void close();
  void give_back();
  [[nodiscard]] TaskReport report_of(const Progress& progress) const;

  // conversation.cpp
  void launch_worker();
  void launch_reviewer();
  void launch(AgentRun request, const char* role, std::string_view prompt_name, const Blanks& blanks);
  void send();
  void await_turn();
  void watch_for_stall(Duration delay);
  void look_at_agent(Watch& watch, std::function<void(const Agent&)> then);

  void answer(const Input& input);
  void answer_soon(Input input);
  [[nodiscard]] std::string step_id() const { return fmt::format("{}/{}", work_.id, work_.step); }
  [[nodiscard]] std::string agent() const { return work_.hand().value_or(Hand{}).uuid; }

  // An error is the step's answer. So is a service that stays down: an outage, which people are told of.
  template <Request R, class Then>
  Watch call(const R& request, Then then, std::string id = {}) {
    const auto heard = [this, then = std::move(then)](Result<typename R::Response> result) {
      result ? then(std::move(*result)) : answer(result.error());
    };
    return service_.ask(request, heard, {.id = std::move(id), .patient = false});
  }

  // The response is the pipeline's input, or else only says that it is done.
  template <Request R>
  void ask(const R& request, std::string id = {}) {
    using Response = typename R::Response;
    const auto heard = [this](Response response) {
      if constexpr (std::is_constructible_v<Input, Response>) {
        answer(std::move(response));
      } else {
        answer(Done{});
      }
    };
    pending_ = call(request, heard, id.empty() ? step_id() : std::move(id));
  }

  Service& service_;
  const Run& run_;
  const Work& work_;
  Answer answer_;
  Watch pending_;
  Watch stall_;
  Watch relief_;
  Duration retry_delay_ = millis(100);
};

// Gathers what the first prompt of a fresh worker is made from.
Watch brief_worker(Service& service, const Project& project, const Work& work, const ProjectConfig& config,
                   std::function<void(const Blanks&)> then);

}  // namespace orcr::dispatch
