#include "services/memory/bank.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/random.h"
#include "services/memory/markers.h"

namespace orcr::memory {
namespace {

constexpr size_t kIdLength = 6;
constexpr size_t kMaxTags = 100;  // That learning it again may add up to.
constexpr size_t kMaxQueryBytes = size_t{64} << 10;

std::string gist_of(std::string_view text) {
  std::string gist;
  for (const char letter : lowercase(trim(text))) {
    const bool is_space = std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!is_space || !gist.ends_with(' ')) gist += is_space ? ' ' : letter;
  }
  if (gist.ends_with('.')) gist.pop_back();
  return gist;
}

Confidence confidence_of(const Memory& memory) {
  return {memory.confidence, memory.learned_at, memory.pinned};
}

Memory as_of(Timestamp now, Memory memory) {
  memory.confidence = confidence_of(memory).at(now);
  return memory;
}

Memory reinforced(Memory memory, const Memory& again) {
  const Confidence joined = confidence_of(memory).joined_with(confidence_of(again));
  memory.confidence = joined.value;
  memory.learned_at = joined.since;
  memory.pinned = joined.pinned;
  memory.times_learned += again.times_learned;
  for (const std::string& tag : again.tags) {
    if (memory.tags.size() < kMaxTags && std::ranges::count(memory.tags, tag) == 0)
      memory.tags.push_back(tag);
  }
  return memory;
}

std::string unused_id(db::Database& db) {
  while (true) {
    std::string id = "m-" + random_word(kIdLength);
    if (!db.query("SELECT 1 FROM memories WHERE id = ?", {id}).next()) return id;
  }
}

}  // namespace

Result<OneMemory> Bank::add(const MemoryAdd& request, Timestamp now) {
  if (trim(request.text).empty()) return invalid_request("invalid_memory", "a memory needs some text");
  if (std::max({request.text.size(), join(request.tags, ",").size(), request.task.value_or("").size()}) >
      kMaxMemoryBytes) {
    return invalid_request(
        "too_large", fmt::format("a memory takes at most {} bytes; say it in a few lines", kMaxMemoryBytes));
  }
  Memory memory{.id = unused_id(store_->db()),
                .text = std::string(trim(request.text)),
                .type = request.type,
                .tags = request.tags,
                .pinned = request.pin,
                .confidence = Confidence::kAtFirst,
                .task = request.task,
                .created_at = now,
                .learned_at = now};
  const auto known = store_->db().one<Key>("SELECT key FROM memories WHERE project = ? AND gist = ?",
                                           {request.project.id, gist_of(request.text)});
  if (known) memory = reinforced(load(*known), memory);
  save(request.project.id, known, memory);
  return OneMemory{as_of(now, std::move(memory))};
}

Memories Bank::learn(const MemoryLearn& request, Timestamp now) {
  Memories learned;
  for (MemoryAdd& marked : marked_memories(request.reply)) {
    marked.project = request.project;
    marked.task = request.task;
    if (auto added = add(marked, now)) learned.memories.push_back(std::move(added->memory));
  }
  return learned;
}

Memories Bank::search(const MemorySearch& request, Timestamp now) {
  const Strings words = stemmer_.stems_of(head_of(request.text, kMaxQueryBytes));
  Memories found;
  for (const Key key : index_of(request.project.id).recall(words, std::max(request.limit, 0), now)) {
    found.memories.push_back(as_of(now, load(key)));
  }
  return found;
}

Memories Bank::list(const MemoryList& request, Timestamp now) {
  Memories listed;
  for (const db::Row& row :
       store_->db().query("SELECT record FROM memories WHERE project = ? ORDER BY learned_at DESC, key DESC",
                          {request.project.id})) {
    if (std::ssize(listed.memories) == request.limit) break;
    auto memory = row.get<Memory>(0);
    if (!request.type || memory.type == request.type)
      listed.memories.push_back(as_of(now, std::move(memory)));
  }
  return listed;
}

Result<Memories> Bank::remove(const MemoryRemove& request, Timestamp now) {
  std::set<Key> keys;
  for (const std::string& id : request.ids) {
    const auto key = store_->db().one<Key>("SELECT key FROM memories WHERE id = ? AND project = ?",
                                           {id, request.project.id});
    if (!key)
      return not_found(fmt::format("no memory \"{}\" in this project; `orcr memory ls` lists them", id))
          .with("target", id);
    keys.insert(*key);
  }
  Memories removed;
  for (const Key key : keys) {
    removed.memories.push_back(as_of(now, load(key)));
    forget(request.project.id, key);
  }
  return removed;
}

Consolidation Bank::consolidate(const MemoryConsolidate& request, Timestamp now) {
  const std::string& project = request.project.id;
  const Tidying tidying = index_of(project).plan_tidying(now);
  Consolidation done;
  for (const Merge& merge : tidying.merges) {
    const Memory from = load(merge.from);
    const Memory into = load(merge.into);
    done.merged.push_back({from.id, into.id, from.text});
    if (request.dry_run) continue;
    forget(project, merge.from);
    save(project, merge.into, reinforced(into, from));
  }
  for (const Key key : tidying.faded) {
    done.dropped.push_back(as_of(now, load(key)));
    if (!request.dry_run) forget(project, key);
  }
  if (!request.dry_run && !(done.merged.empty() && done.dropped.empty())) {
    store_->emit(project, MemoryConsolidated{project, std::ssize(done.merged), std::ssize(done.dropped)});
  }
  return done;
}

Index& Bank::index_of(const std::string& project) {
  const auto [index, is_new] = indexes_.try_emplace(project);
  if (!is_new) return index->second;
  for (const db::Row& row : store_->db().query("SELECT key, words, tags, confidence, learned_at, pinned FROM "
                                               "memories INDEXED BY memories_by_time WHERE project = ?",
                                               {project})) {
    index->second.put(row.integer(0), row.text(1), row.text(2),
                      {row.real(3), row.integer(4), row.get<bool>(5)});
  }
  return index->second;
}

Memory Bank::load(Key key) {
  return store_->db().one<Memory>("SELECT record FROM memories WHERE key = ?", {key}).value_or(Memory());
}

void Bank::save(const std::string& project, std::optional<Key> key, const Memory& memory) {
  const std::string words = join(stemmer_.stems_of(memory.text), " ");
  const std::string tags = join(stemmer_.stems_of(join(memory.tags, " ")), " ");
  store_->db().run("REPLACE INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   {key, project, memory.id, gist_of(memory.text), words, tags, memory.confidence,
                    memory.learned_at, memory.pinned, wire::pack(memory)});
  if (on_change) on_change();
  if (indexes_.contains(project))
    indexes_[project].put(store_->db().last_rowid(), words, tags, confidence_of(memory));
}

void Bank::forget(const std::string& project, Key key) {
  store_->db().run("DELETE FROM memories WHERE key = ?", {key});
  if (on_change) on_change();
  if (indexes_.contains(project)) indexes_[project].erase(key);
}

}  // namespace orcr::memory
