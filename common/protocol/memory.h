// Project memory: what agents have learned, recalled by full-text search.
#pragma once

#include "common/protocol/project.h"

namespace orcr {

ORCR_ENUM(MemoryType, lesson, decision, gotcha, pattern);

struct Memory {
  std::string id;
  std::string text;
  MemoryType type = MemoryType::lesson;
  Strings tags;
  bool pinned = false;
  double confidence = 0;  // From 0 to 1, as of now.
  int times_learned = 1;
  std::optional<std::string> task;  // Where it was first learned.
  Timestamp created_at = 0;
  Timestamp learned_at = 0;  // The latest time.
  ORCR_FIELDS(Memory, id, text, type, tags, pinned, confidence, times_learned, task, created_at, learned_at);
};

struct OneMemory {
  Memory memory;
  ORCR_FIELDS(OneMemory, memory);
};

struct Memories {
  std::vector<Memory> memories;
  ORCR_FIELDS(Memories, memories);
};

inline constexpr size_t kMaxMemoryBytes = size_t{8} << 10;

struct MemoryAdd {
  static constexpr Method kMethod{"memory.add", Effect::writes,
                                  "Store a memory, or grow surer of one that says the same."};
  using Response = OneMemory;
  Project project;
  std::string text;  // At most kMaxMemoryBytes.
  MemoryType type = MemoryType::lesson;
  Strings tags;
  bool pin = false;
  std::optional<std::string> task;
  ORCR_FIELDS(MemoryAdd, project, text, type, tags, pin, task);
};

struct MemoryLearn {
  static constexpr Method kMethod{"memory.learn", Effect::writes,
                                  "Store each [MEMORY] line of an agent's reply."};
  using Response = Memories;
  Project project;
  std::string reply;
  std::optional<std::string> task;
  ORCR_FIELDS(MemoryLearn, project, reply, task);
};

struct MemorySearch {
  static constexpr Method kMethod{"memory.search", Effect::reads,
                                  "Recall memories, by relevance weighted by confidence."};
  using Response = Memories;
  Project project;
  std::string text;  // Any prose, such as a whole task.
  int limit = 5;
  ORCR_FIELDS(MemorySearch, project, text, limit);
};

struct MemoryList {
  static constexpr Method kMethod{"memory.list", Effect::reads, "List memories, the latest learned first."};
  using Response = Memories;
  Project project;
  std::optional<MemoryType> type;
  std::optional<int> limit;
  ORCR_FIELDS(MemoryList, project, type, limit);
};

struct MemoryRemove {
  static constexpr Method kMethod{"memory.remove", Effect::writes, "Forget memories."};
  using Response = Memories;
  Project project;
  Strings ids;
  ORCR_FIELDS(MemoryRemove, project, ids);
};

struct MemoryMerge {
  std::string id;
  std::string into;
  std::string text;
  ORCR_FIELDS(MemoryMerge, id, into, text);
};

struct Consolidation {
  std::vector<MemoryMerge> merged;
  std::vector<Memory> dropped;
  ORCR_FIELDS(Consolidation, merged, dropped);
};

// The service also does this by itself as tasks land.
struct MemoryConsolidate {
  static constexpr Method kMethod{"memory.consolidate", Effect::writes,
                                  "Merge near-duplicates and drop what has faded."};
  using Response = Consolidation;
  Project project;
  bool dry_run = false;
  ORCR_FIELDS(MemoryConsolidate, project, dry_run);
};

// An event. Its `ref` is the project's id.
struct MemoryConsolidated {
  static constexpr std::string_view kKind = "memory.consolidated";
  std::string project;
  int64_t merged = 0;
  int64_t dropped = 0;
  ORCR_FIELDS(MemoryConsolidated, project, merged, dropped);
};

}  // namespace orcr
