// The requests that concern a task's agents.
#include <algorithm>

#include "common/protocol/acceptance.h"
#include "common/protocol/memory.h"
#include "services/dispatcher/request.h"

namespace orcr::dispatch {
namespace {

// Together they stay well within what one command-line argument can hold.
constexpr int64_t kMaxReviewedDiff = 60'000;
constexpr int64_t kMaxReviewedTestDiff = 20'000;

// A task's id, as one segment of an agent's path.
std::string segment_for(const std::string& task) {
  std::string segment = lowercase(task.substr(0, 64));
  std::ranges::replace_if(
      segment, [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '_');
  return segment;
}

// Where a task names no test file, these stand for its tests.
Strings test_paths_of(const Task& task) {
  Strings paths = parse_acceptance(task.acceptance).test_files();
  return paths.empty() ? Strings{"**/*[Tt]est*", "**/*[Ss]pec*"} : paths;
}

}  // namespace

Watch brief_worker(Service& service, const Project& project, const Work& work, const ProjectConfig& config,
                   std::function<void(const Blanks&)> then) {
  const Task& task = work.task;
  const std::string about =
      join({task.title, task.description, task.acceptance, join(task.areas, " ")}, "\n");
  // A worker can do without memories, so it does not wait for a service that is down.
  return service.ask(
      MemorySearch{project, about},
      [blanks = blanks_for(work, config), then = std::move(then)](const Result<Memories>& recalled) mutable {
        Strings texts;
        for (const Memory& memory : recalled.value_or(Memories{}).memories) texts.push_back(memory.text);
        blanks["memories"] = bullets(texts);
        then(blanks);
      },
      {.patient = false});
}

void StepRequest::launch_worker() {
  pending_ = brief_worker(service_, run_.project(), work_, run_.config, [this](const Blanks& blanks) {
    const ProjectConfig& config = run_.config;
    const TierModel& model = run_.crew.model_for(tier_of(work_, config));
    AgentRun request{.agent = run_.crew.worker,
                     .gc = run_.crew.worker_remembers ? "never" : "immediate",
                     .model = model.model,
                     .effort = model.effort,
                     .permissions = config.worker.permissions,
                     .allow_tools = config.worker.allow_tools,
                     .allow_commands = {"git add", "git commit"}};
    for (const Strings& commands :
         {config.gate, config.area_gate, parse_acceptance(work_.task.acceptance).commands}) {
      request.allow_commands.insert(request.allow_commands.end(), commands.begin(), commands.end());
    }
    launch(std::move(request), "worker", "worker", blanks);
  });
}

void StepRequest::launch_reviewer() {
  const auto with_diffs = [this](const Patch& whole, const std::optional<Patch>& tests) {
    Blanks blanks = blanks_for(work_, run_.config);
    blanks.insert({{"diff", fenced(whole.diff)},
                   {"cut_short", whole.cut_short ? "yes" : ""},
                   {"base", work_.change.base},
                   {"head", work_.change.head},
                   {"test_changes", tests ? fenced(tests->diff) : ""},
                   {"tests_unchanged", tests && tests->diff.empty() ? "yes" : ""}});
    const RoleConfig role = run_.config.reviewer_role().value_or(RoleConfig{});
    launch({.agent = run_.crew.provider_for(work_),
            .gc = "immediate",
            .model = role.model,
            .effort = role.effort,
            .permissions = Permissions::read_only,
            .allow_tools = role.allow_tools},
           "reviewer", "review", blanks);
  };
  const RepoDiff diff{run_.project(),  work_.task.id, work_.change.base, work_.change.head, {},
                      kMaxReviewedDiff};
  pending_ = call(diff, [this, diff, with_diffs](const Patch& whole) {
    if (!work_.red_commit) return with_diffs(whole, {});
    const RepoDiff of_tests{
        diff.project, diff.task, work_.red_commit, diff.to, test_paths_of(work_.task), kMaxReviewedTestDiff};
    pending_ = call(of_tests, [whole, with_diffs](const Patch& tests) { with_diffs(whole, tests); });
  });
}

void StepRequest::launch(AgentRun request, const char* role, std::string_view prompt_name,
                         const Blanks& blanks) {
  auto text = prompt_from(run_.project().root, prompt_name, blanks);
  if (!text) return answer(text.error());
  request.path = fmt::format("/swarm/{}/{}_{{rand}}", segment_for(work_.task.id), role);
  request.prompt = std::move(*text);
  request.cwd = work_.workspace.path;
  request.trust = run_.options.trust;
  request.env = run_.env;
  request.extra_env = variables_for(work_);
  request.extra_env.insert(work_.workspace.variables.begin(), work_.workspace.variables.end());
  request.extra_env["ORCR_ROLE"] = role;
  // A `git gc` that its commit set off would be killed halfway when the agent ends.
  request.extra_env["GIT_CONFIG_PARAMETERS"] = "'maintenance.auto=false'";
  pending_ = call(request, [this](const AgentQueued& queued) { answer(queued.agent); }, step_id());
}

void StepRequest::send() {
  const bool handoff = work_.errand == Errand::handoff;
  const char* name = handoff ? "handoff" : work_.continuing ? "continue" : "feedback";
  const auto text = prompt_from(run_.project().root, name, blanks_for(work_, run_.config));
  if (!text) return answer_soon(text.error());
  ask(AgentSend{.target = agent(), .prompt = *text, .interrupt = handoff && !work_.continuing});
}

void StepRequest::look_at_agent(Watch& watch, std::function<void(const Agent&)> then) {
  watch = call(AgentLs{.pattern = agent()}, [this, then = std::move(then)](const AgentList& list) {
    if (list.agents.empty()) return answer(not_found("the agents service does not know it"));
    then(list.agents.front());
  });
}

void StepRequest::await_turn() {
  watch_for_stall(std::min(run_.config.stall_after, run_.config.gate_timeout));
  const AgentWait wait{.targets = {agent()}, .responses = true};
  pending_ = call(wait, [this](const WaitResult& settled) {
    stall_ = {};
    look_at_agent(pending_, [this, outcome = settled.targets.front()](const Agent& agent) {
      // Someone may have set it going again since: then only a new wait can tell how that turn ended.
      if (agent.status != outcome.status) return await_turn();
      answer(input::TurnEnded{agent, outcome.response.value_or(FinalText{}).text});
    });
  });
}

void StepRequest::watch_for_stall(Duration delay) {
  stall_ = service_.loop().after(delay, [this] {
    look_at_agent(stall_, [this](const Agent& agent) {
      const ProjectConfig& config = run_.config;
      const Duration quiet{agent.quiet_ms.value_or(0)};
      const Duration limit = agent.tool_running ? config.gate_timeout : config.stall_after;
      if (quiet >= limit) return answer(input::Stalled{quiet});
      watch_for_stall(std::min({Duration{limit.ms - quiet.ms}, config.stall_after, config.gate_timeout}));
    });
  });
}

}  // namespace orcr::dispatch
