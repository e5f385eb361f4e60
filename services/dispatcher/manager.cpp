// The agent of `--manager`: it hears of trouble, and deals with it through the ordinary commands.
#include "services/dispatcher/dispatcher.h"

namespace orcr::dispatch {
namespace {

constexpr int kMaxManagerDenials = 20;

}  // namespace

void Dispatcher::tell_manager(Run& run, const std::string& task, const std::string& news, int at_most) {
  if (!run.manager || run.manager->told[task] >= at_most) return;
  ++run.manager->told[task];
  run.manager->inbox.push_back(task + " " + news);
  roster_.save(run);
}

// Asked just before the run's candidates, so it is answered while the run still waits for those.
void Dispatcher::find_childless_epics(Run& run) {
  TaskFilter filter{.status = TaskStatus::open, .type = "epic", .childless = true};
  if (run.scope.label) filter.labels = {*run.scope.label};
  service_.call(TaskList{run.project(), filter}, [this, id = run.id](const Result<ManyTasks>& epics) {
    const auto found = roster_.runs.find(id);
    if (!epics || found == roster_.runs.end()) return;
    const auto& focus = found->second.scope.epic;
    for (const Task& epic : epics->tasks) {
      if (focus && epic.id != focus && epic.parent != focus) continue;
      tell_manager(found->second, epic.id, "is an epic without children: " + epic.title, 1);
    }
  });
}

void Dispatcher::tend_manager(Run& run) {
  if (!run.manager || run.managing || run.state != RunState::running ||
      roster_.pauses.contains(run.crew.worker))
    return;
  ManagerState& manager = *run.manager;
  if (manager.delivered) return await_manager(run, 0);
  if (manager.telling.empty()) {
    if (manager.inbox.empty()) return;
    manager.telling = std::exchange(manager.inbox, {});
    ++manager.turns;
    roster_.save(run);
  }
  const auto text = prompt_from(run.project().root, "manager", {{"items", bullets(manager.telling)}});
  if (!text) return halt(run, text.error());
  const auto delivered = [this, &run, &manager](const std::string& uuid) {
    manager.uuid = uuid;
    manager.delivered = true;
    roster_.save(run);
    await_manager(run, 0);
  };
  const std::string id = fmt::format("{}/manager/{}/{}", run.id, manager.turns, manager.uuid.size());
  if (!manager.uuid.empty()) {
    run.managing = service_.ask(AgentSend{.target = manager.uuid, .prompt = *text},
                                [this, &run, &manager, delivered](const Result<AgentDelivery>& sent) {
                                  if (sent) return delivered(manager.uuid);
                                  manager.inbox.insert(manager.inbox.end(), manager.telling.begin(),
                                                       manager.telling.end());
                                  end_manager_turn(run, false);
                                },
                                {.id = id});
    return;
  }
  const AgentRun request{.path = "/swarm/manager_{rand}",
                         .agent = run.crew.worker,
                         .prompt = *text,
                         .gc = "never",
                         .model = run.crew.tiers.deep.model,
                         .cwd = run.project().root,
                         .permissions = Permissions::read_only,
                         .allow_commands = {"orcr task"},
                         .trust = run.options.trust,
                         .env = run.env,
                         .extra_env = {{"ORCR_ROLE", "manager"}}};
  run.managing = service_.ask(request,
                              [this, &run, delivered](const Result<AgentQueued>& queued) {
                                if (queued) return delivered(queued->agent.uuid);
                                roster_.announce(run, "the manager cannot start: " + queued.error().message);
                                end_manager_turn(run, false);
                              },
                              {.id = id});
}

void Dispatcher::await_manager(Run& run, int denials) {
  const std::string uuid = run.manager.value_or(ManagerState{}).uuid;
  const AgentWait wait{.targets = {uuid}, .timeout = run.config.gate_timeout, .responses = true};
  run.managing = service_.ask(wait, [this, &run, uuid, denials](const Result<WaitResult>& settled) {
    const WaitOutcome outcome =
        settled ? settled->targets.front() : WaitOutcome{.reason = settled.error().message};
    if (outcome.blocked_by == BlockedBy::permission && denials < kMaxManagerDenials) {
      run.managing =
          service_.ask(AgentAnswer{.target = uuid, .allow = false},
                       [this, &run, denials](const Result<AgentName>&) { await_manager(run, denials + 1); });
      return;
    }
    const std::string reply(head_of(outcome.response.value_or(FinalText{}).text, 2000));
    roster_.announce(
        run, outcome.ok ? "the manager says: " + reply : "the manager did not finish: " + outcome.reason);
    // An idle manager would use up a provider's cap, which the workers need more.
    end_manager_turn(run, outcome.ok && service_.config().max_agents_of(run.crew.worker) > run.workers + 1);
  });
}

void Dispatcher::end_manager_turn(Run& run, bool keep_agent) {
  if (!run.manager) return;
  ManagerState& manager = *run.manager;
  if (!keep_agent && !manager.uuid.empty()) {
    service_.call(AgentKill{.targets = {std::exchange(manager.uuid, {})}}, [](const Result<KillResult>&) {});
    manager.tokens = 0;
  }
  manager.telling.clear();
  manager.delivered = false;
  roster_.save(run);
  look_again(run.project().id);
  run.managing = {};
}

}  // namespace orcr::dispatch
