// agent.forget and agent.prune. orcr deletes its own files by itself, and anyone else's only when told to.
#include <unistd.h>

#include "common/protocol/retirement.h"
#include "services/agents/desk.h"

namespace orcr::agents {
namespace {

void remove_if_empty(Path folder, const Path& root) {
  while (folder != root && rmdir(folder.c_str()) == 0) folder = folder.parent_path();
}

// A few at a time, between other requests; the reaper asks again while more are due.
Forgotten forget(Desk desk, const AgentForget& request) {
  db::Database& db = desk.records.store().db();
  for (const Record& record :
       db.all<Record>("SELECT record FROM agents WHERE ended_at < ? AND finished ORDER BY ended_at LIMIT 50",
                      {request.ended_before})) {
    const Path folder = record.agent.data_dir;
    os::remove_tree(record.folder());
    os::remove_tree(folder / "launch.json");
    remove_if_empty(folder, desk.service.home().data());
    desk.records.store().write([&] {
      if (os::exists(folder))
        db.run("INSERT OR IGNORE INTO left_folders VALUES (?)", {record.agent.data_dir});
      db.run("DELETE FROM agents WHERE uuid = ?", {record.uuid()});
    });
  }
  return {db.one<Timestamp>(
      "SELECT ended_at FROM agents WHERE ended_at IS NOT NULL AND finished ORDER BY ended_at LIMIT 1")};
}

Status prune(Desk desk, const AgentPrune& request, const Reply<PrunedFolders>& reply) {
  Store& store = desk.records.store();
  const PrunedFolders pruned{store.db().all<std::string>("SELECT folder FROM left_folders")};
  if (request.preview) {
    reply(pruned);
    return {};
  }
  desk.service.loop().offload(
      [pruned, root = desk.service.home().data()] {
        for (const Path folder : pruned.folders) {
          os::remove_tree(folder);
          remove_if_empty(folder.parent_path(), root);
        }
        return Done{};
      },
      [&store, pruned, reply](Done) {
        store.write([&] {
          for (const std::string& folder : pruned.folders)
            store.db().run("DELETE FROM left_folders WHERE folder = ?", {folder});
        });
        reply(pruned);
      });
  return {};
}

}  // namespace

void offer_history(Desk desk) {
  desk.service.on<AgentForget>([desk](const AgentForget& request) { return forget(desk, request); });
  offer_later<AgentPrune>(desk, prune);
}

}  // namespace orcr::agents
