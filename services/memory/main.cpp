// orcr-memory: sole owner of what agents have learned.
#include "common/protocol/task_events.h"
#include "common/service/service.h"
#include "services/memory/backups.h"
#include "services/memory/bank.h"

namespace orcr::memory {
namespace {

constexpr Duration kLeastBetweenConsolidations = minutes(1);

void consolidate_as_tasks_land(Service& service, Store& store, Bank& bank) {
  const auto next_allowed = std::make_shared<std::map<std::string, Timestamp>>();
  service.on_events(
      {std::string(TaskStatusChanged::kKind)},
      [&store, &bank, next_allowed](const auto& events) {
        for (const JournalEntry& event : events) {
          const auto change = wire::unpack<TaskStatusChanged>(event.fields.bytes);
          if (!change || !change->commit || now() < (*next_allowed)[change->project]) continue;
          (*next_allowed)[change->project] = now() + kLeastBetweenConsolidations.ms;
          store.write([&] { bank.consolidate({.project = {change->project}}, now()); });
        }
      },
      seconds(1));
}

Status serve(Service& service) {
  Store& store = *ORCR_TRY(service.open_store(kMigrations));
  Bank bank(store);
  Backups backups(service);
  bank.on_change = [&] { store.after_commit([&] { backups.note_change(); }); };
  service.on<MemoryAdd>([&](const auto& request) { return bank.add(request, now()); });
  service.on<MemoryLearn>([&](const auto& request) { return bank.learn(request, now()); });
  service.on<MemorySearch>([&](const auto& request) { return bank.search(request, now()); });
  service.on<MemoryList>([&](const auto& request) { return bank.list(request, now()); });
  service.on<MemoryRemove>([&](const auto& request) { return bank.remove(request, now()); });
  service.on<MemoryConsolidate>([&](const auto& request) { return bank.consolidate(request, now()); });
  consolidate_as_tasks_land(service, store, bank);
  return service.serve();
}

}  // namespace
}  // namespace orcr::memory

int main() { return orcr::run_service({"memory", {"memory"}}, orcr::memory::serve); }
