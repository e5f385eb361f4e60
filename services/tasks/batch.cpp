#include "services/tasks/batch.h"

#include <fmt/format.h>

#include <fstream>

namespace orcr::tasks {
namespace {

constexpr int64_t kRecordsPerStep = 5000;
constexpr size_t kMaxRecords = 500'000;
constexpr size_t kMaxLineBytes = size_t{16} << 20;
constexpr size_t kMaxWarnings = 1000;

}  // namespace

void tell_progress(const Progress& progress, const char* stage, int64_t records) {
  if (progress && records % kRecordsPerStep == 0) progress({stage, records});
}

Status Batch::read(const Path& file, BadLines bad_lines, const Progress& progress) {
  std::ifstream input(file);
  if (!input) return system_error("read " + file.string());
  std::string text;
  for (int64_t line = 1; std::getline(input, text); ++line) {
    const auto refuse = [&](std::string_view why) {
      return invalid_request("bad_record", fmt::format("line {}: {}; nothing was imported", line, why))
          .with("line", line);
    };
    tell_progress(progress, "read", line);
    if (trim(text).empty() || trim(text) == "\xEF\xBB\xBF") continue;
    if (text.size() > kMaxLineBytes)
      return refuse(fmt::format("it is longer than {} MiB", kMaxLineBytes >> 20));
    if (records.size() == kMaxRecords)
      return refuse(fmt::format("split the file: it has over {} tasks", kMaxRecords));
    auto record = parse_record(text);
    if (!record && bad_lines == BadLines::refused)
      return refuse(replace_all(record.error().message, "line 1, ", ""));
    if (!record || !*record) {
      ++report.skipped;
      continue;
    }
    (*record)->line = line;
    add(std::move(**record));
  }
  if (input.bad()) return system_error("read " + file.string());
  return {};
}

void Batch::add(Record record) {
  Record*& known = by_id[record.task.id];
  if (known == nullptr) {
    known = &records.emplace_back(std::move(record));
    return;
  }
  ++report.skipped;
  if (record.task.updated_at < known->task.updated_at) return;
  if (!record.task.evidence) record.task.evidence = std::move(known->task.evidence);
  *known = std::move(record);
}

void Batch::warn(int64_t line, std::string_view text) {
  if (report.warnings.size() < kMaxWarnings)
    report.warnings.push_back(fmt::format("line {}: {}", line, text));
  if (report.warnings.size() == kMaxWarnings) report.warnings.emplace_back("further warnings are left out");
}

}  // namespace orcr::tasks
