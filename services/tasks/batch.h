// The records of a file, with one winner for each id.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "common/os/file.h"
#include "common/protocol/task_storage.h"
#include "services/tasks/record.h"

namespace orcr::tasks {

using Progress = std::function<void(const ImportProgress&)>;

// Tells of every few thousandth record.
void tell_progress(const Progress& progress, const char* stage, int64_t records);

struct Batch {
  enum class BadLines : uint8_t { refused, skipped };

  // Packed, a task takes a fraction of the memory. Beside it is what is needed before it is stored.
  struct Entry {
    std::string id;
    std::optional<std::string> parent;
    Timestamp updated_at = 0;
    Record::Origin origin = Record::Origin::foreign;
    int64_t line = 0;
    wire::Raw packed;

    // Once.
    Task take_task();
  };

  // A refusal names the line.
  Status read(const Path& file, BadLines bad_lines, const Progress& progress = {});
  // Of two records with one id, the later `updated_at` wins, and then the later line.
  void add(Record record, int64_t line = 0);
  void warn(int64_t line, std::string_view text);

  std::deque<Entry> entries;
  std::unordered_map<std::string, Entry*> by_id;
  ImportReport report;
};

}  // namespace orcr::tasks
