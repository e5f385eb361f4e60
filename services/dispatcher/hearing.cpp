// Following the journal, for what others do to tasks and what agents spend.
#include "common/protocol/task_events.h"
#include "services/dispatcher/dispatcher.h"

namespace orcr::dispatch {

void Dispatcher::listen() {
  service_.on_events({"task.*", std::string(AgentUsage::kKind), std::string(AgentStatusChanged::kKind)},
                     [this](const std::vector<JournalEntry>& entries) {
                       for (const JournalEntry& entry : entries) hear(entry);
                       if (!entries.empty()) return;
                       // Anything may have happened while nobody listened.
                       compare_claims();
                       look_again("");
                       for (const Work* work : roster_.all_works()) feed(work->key(), input::Stirred{});
                     });
}

void Dispatcher::hear(const JournalEntry& entry) {
  if (entry.kind == AgentUsage::kKind) {
    if (const auto usage = wire::unpack<AgentUsage>(entry.fields.bytes)) hear_usage(*usage);
  } else if (entry.kind == AgentStatusChanged::kKind) {
    const Work* work = roster_.employer_of(entry.ref);
    if (work != nullptr && work->stage == Stage::asked) feed(work->key(), input::Stirred{});
  } else {
    if (entry.kind == TaskClaimLost::kKind || entry.kind == TasksLoaded::kKind) compare_claims();
    const auto change = wire::unpack<TaskStatusChanged>(entry.fields.bytes).value_or(TaskStatusChanged{});
    if (change.owner != kOwner || change.status != TaskStatus::in_progress) look_again(change.project);
  }
}

void Dispatcher::hear_usage(const AgentUsage& usage) {
  if (const Work* work = roster_.employer_of(usage.uuid)) {
    return feed(work->key(), input::Usage{usage.uuid, usage.tokens, usage.context_percent});
  }
  for (auto& [id, run] : roster_.runs) {
    if (!run.manager || run.manager->uuid != usage.uuid) continue;
    const int64_t total = usage.tokens.input + usage.tokens.output;
    spend(run, total - std::exchange(run.manager->tokens, total));
  }
}

// "" stands for every project.
void Dispatcher::look_again(const std::string& project) {
  for (auto& [id, run] : roster_.runs) run.stale = run.stale || run.project().id.starts_with(project);
  schedule();
}

// A work without its claim is stopped, and a claim without its work is given back.
void Dispatcher::compare_claims() {
  std::map<std::string, std::string> tokens;  // Only these are sure to be older than the answer.
  for (const auto& [key, work] : roster_.works) tokens[key] = work.token;
  service_.call(TaskClaims{kOwner}, [this, tokens](const Result<Claims>& claims) mutable {
    if (!claims) return log::warning("cannot read the claims: {}", claims.error().message);
    for (const Claim& claim : claims->claims) {
      const std::string key = claim.project.id + "/" + claim.task.id;
      const auto known = tokens.find(key);
      if (known != tokens.end() && known->second == claim.token) {
        tokens.erase(known);
      } else if (known == tokens.end() && !roster_.works.contains(key)) {
        service_.tell(TaskReport{
            .project = claim.project, .id = claim.task.id, .token = claim.token, .status = TaskStatus::open});
        roster_.emit(claim.task.id, WorkHealed{claim.project.id, "", claim.task.id, Sign::orphaned,
                                               "it was in progress with no agent, so it is requeued"});
      } else if (known != tokens.end() && !known->second.empty()) {
        after_work(key, [this] { compare_claims(); });
      }
    }
    for (const auto& [key, token] : tokens) {
      const auto work = roster_.works.find(key);
      if (token.empty() || work == roster_.works.end() || work->second.token != token ||
          work->second.is_ending())
        continue;
      feed(key, input::Stop{{Outcome::interrupted, "the task was changed while it ran"}, true});
    }
  });
}

}  // namespace orcr::dispatch
