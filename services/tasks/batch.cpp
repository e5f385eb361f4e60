#include "services/tasks/batch.h"

#include <fmt/format.h>

#include <fstream>

#include "common/wire/node.h"

namespace orcr::tasks {
namespace {

constexpr int64_t kRecordsPerStep = 5000;
constexpr size_t kMaxRecords = 500'000;
constexpr size_t kMaxLineBytes = size_t{64} << 20;
constexpr size_t kMaxWarnings = 1000;

// A device or a pipe may never end.
Status check_import_file(const Path& file) {
  if (std::error_code missing; os::exists(file) && !std::filesystem::is_regular_file(file, missing))
    return invalid_request("bad_record", file.string() + " is not a plain file; name a JSON Lines file");
  return check_import_size(os::size_of(file));
}

}  // namespace

void tell_progress(const Progress& progress, const char* stage, int64_t records) {
  if (progress && records % kRecordsPerStep == 0) progress({stage, records});
}

Status Batch::read(const Path& file, BadLines bad_lines, const Progress& progress) {
  if (bad_lines == BadLines::refused) ORCR_CHECK(check_import_file(file));
  std::ifstream input(file);
  if (!input) return system_error("read " + file.string());
  const auto buffer =
      std::make_unique_for_overwrite<char[]>(kMaxLineBytes + 1);  // Only as much as is used is taken.
  for (int64_t line = 1; input.peek() != EOF; ++line) {
    const auto refuse = [&](std::string_view why) {
      return invalid_request("bad_record", fmt::format("line {}: {}; nothing was imported", line, why))
          .with("line", line);
    };
    tell_progress(progress, "read", line);
    const bool too_long = input.getline(buffer.get(), kMaxLineBytes + 1).fail();
    const std::string_view text(buffer.get(), input.gcount() - (input.good() ? 1 : 0));
    input.clear(input.rdstate() & ~std::ios::failbit);
    if (!too_long && trim(without_bom(text)).empty()) continue;
    if (bad_lines == BadLines::refused && (too_long || entries.size() == kMaxRecords)) {
      return refuse(
          fmt::format("split the file: it takes {} tasks, of {} MiB each", kMaxRecords, kMaxLineBytes >> 20));
    }
    auto record = parse_record(text);
    if (!record && bad_lines == BadLines::refused)
      return refuse(replace_all(record.error().message, "line 1, ", ""));
    if (!record || !*record) {
      ++report.skipped;
      continue;
    }
    add(std::move(**record), line);
  }
  if (input.bad()) return system_error("read " + file.string());
  return {};
}

void Batch::add(Record record, int64_t line) {
  Task& task = record.task;
  Entry*& known = by_id[task.id];
  if (known == nullptr) {
    known = &entries.emplace_back();
  } else {
    ++report.skipped;
    if (task.updated_at < known->updated_at) return;
    if (!task.evidence) task.evidence = known->take_task().evidence;
  }
  *known = {task.id, task.parent, task.updated_at, record.origin, line, wire::pack(task)};
  known->packed.bytes.shrink_to_fit();
}

Task Batch::Entry::take_task() {
  const wire::Raw taken = std::move(packed);
  Task task = wire::unpack<Task>(taken.bytes).value();
  task.parent = parent;
  return task;
}

void Batch::warn(int64_t line, std::string_view text) {
  if (report.warnings.size() < kMaxWarnings)
    report.warnings.push_back(fmt::format("line {}: {}", line, text));
  if (report.warnings.size() == kMaxWarnings) report.warnings.emplace_back("further warnings are left out");
}

}  // namespace orcr::tasks
