#include "tools/top/actions.h"

namespace orcr::top {
namespace {

using Offers = std::vector<Offer>;

template <Request R>
Order order(const R& request, std::string done) {
  return {R::kMethod, wire::pack(request), std::move(done)};
}

Prompt confirming(const std::string& question, Order if_yes) {
  return {Prompt::Kind::yes_or_no, question + " [y/n] ", [if_yes](const std::string& answer) {
            return answer == "y" ? std::optional(if_yes) : std::nullopt;
          }};
}

void offer_answer(const Agent& agent, Offers& offers) {
  const std::string uuid = agent.uuid;
  const std::string path = agent.path;
  const std::pair dialog(uuid, agent.blocked_detail.value_or(""));
  if (agent.blocked_by == BlockedBy::permission) {
    const auto decide = [=](const std::string& answer) {
      return order(AgentAnswer{.target = uuid, .allow = answer == "y"},
                   (answer == "y" ? "allowed " : "denied ") + path);
    };
    offers.push_back({'a', "allow/deny",
                      Prompt{Prompt::Kind::yes_or_no, "Allow " + path + "? [y/n/Esc] ", decide, dialog}});
  } else if (agent.blocked_by == BlockedBy::question) {
    const auto decide = [=](const std::string& text) {
      return order(AgentAnswer{.target = uuid, .text = text}, "answered " + path);
    };
    offers.push_back({'a', "answer", Prompt{Prompt::Kind::text, "Answer " + path + ": ", decide, dialog}});
  } else if (agent.blocked_by != BlockedBy::dialog) {
    const auto decide = [=](const std::string& text) {
      return order(AgentSend{uuid, text}, "delivered to " + path);
    };
    offers.push_back({'s', "send", Prompt{Prompt::Kind::text, "Send to " + path + ": ", decide}});
  }
}

void offer_agent(const Agent& agent, Offers& offers) {
  if (agent.status == AgentStatus::queued || agent.status == AgentStatus::starting ||
      agent.status == AgentStatus::lost)
    return;
  offer_answer(agent, offers);
  offers.push_back({'\n', "attach", Attach{agent.uuid}});
  offers.push_back({'t', "take over", Attach{agent.uuid, true}});
}

void offer_need(const Project& project, const Need& need, Offers& offers) {
  const std::string task = need.task.value_or("");
  const auto role = os::variable("ORCR_ROLE");
  if (need.kind == "held") {
    const auto reject = [=](const std::string& text) {
      return order(WorkDecide{project, {task}, text, role}, "sent back " + task);
    };
    offers.push_back(
        {'a', "approve",
         confirming("Land " + task + "?", order(WorkDecide{project, {task}, {}, role}, "approved " + task))});
    offers.push_back(
        {'s', "send back", Prompt{Prompt::Kind::text, "What should change in " + task + ": ", reject}});
  } else if (need.kind == "set_aside") {
    const TaskUpdate reopen{project, {task}, {.status = TaskStatus::open}, os::variable("ORCR_TASK")};
    offers.push_back(
        {'a', "try again", confirming("Reopen " + task + "?", order(reopen, "reopened " + task))});
  } else if (need.command == "orcr swarm resume") {
    const SwarmDirect resume{.project = project, .directive = Directive::resume, .caller_role = role};
    offers.push_back({'a', "go on", confirming("Is that dealt with?", order(resume, "resumed"))});
  }
}

void offer_steering(const Project& project, const SwarmReport& swarm, Offers& offers) {
  const auto direct = [&](Directive directive, std::string done, const RunView* only = nullptr,
                          int workers = 0) {
    SwarmDirect request{.project = project, .directive = directive, .caller_role = os::variable("ORCR_ROLE")};
    if (only != nullptr) std::tie(request.run, request.workers) = std::tie(only->run, workers);
    return order(request, std::move(done));
  };
  if (swarm.state == RunState::running) offers.push_back({'p', "pause", direct(Directive::pause, "paused")});
  if (swarm.state == RunState::paused)
    offers.push_back({'p', "resume", direct(Directive::resume, "resumed")});
  if (swarm.swarms.size() != 1 || swarm.swarms.front().task) return;
  const RunView& run = swarm.swarms.front();
  for (const auto& [key, workers] : {std::pair(U'+', run.workers + 1), {U'-', run.workers - 1}}) {
    if (workers >= 1)
      offers.push_back({key, "", direct(Directive::scale, counted(workers, "worker"), &run, workers)});
  }
}

void offer_loop(const LoopInfo& loop, Offers& offers) {
  offers.push_back(loop.status == LoopStatus::active
                       ? Offer{'p', "pause", order(LoopPause{{loop.name}}, "paused " + loop.name)}
                       : Offer{'p', "resume", order(LoopResume{{loop.name}}, "resumed " + loop.name)});
}

void offer_ending(const World& world, const Row& row, Offers& offers) {
  if (row.work != nullptr && world.project) {
    const WorkCancel cancel{*world.project, {row.task}, os::variable("ORCR_TASK")};
    offers.push_back(
        {'x', "cancel",
         confirming("Cancel " + row.task + "? Its work is saved.", order(cancel, "canceled " + row.task))});
  } else if (const Agent* agent = row.agent) {
    const AgentKill kill{.targets = {agent->uuid}, .force = !agent->managed};
    const std::string aside = agent->managed ? "" : ", which orcr did not start";
    offers.push_back(
        {'x', "kill", confirming("Kill " + agent->path + aside + "?", order(kill, "killed " + agent->path))});
  }
}

}  // namespace

Offers offers_for(const World& world, const View& view, const Row* row) {
  Offers offers;
  if (row != nullptr) {
    if (row->need != nullptr && world.project) offer_need(*world.project, *row->need, offers);
    if (row->agent != nullptr) offer_agent(*row->agent, offers);
    if (row->loop != nullptr) offer_loop(*row->loop, offers);
    offer_ending(world, *row, offers);
  }
  if (view.page == Page::swarm && world.project) offer_steering(*world.project, world.swarm, offers);
  return offers;
}

}  // namespace orcr::top
