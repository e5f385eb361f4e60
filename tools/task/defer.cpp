#include "common/base/date.h"
#include "tools/task/editing.h"

namespace orcr::task_tool {
namespace {

Result<Timestamp> time_named(const std::string& text) {
  if (text == "now") return 0;
  if (const auto delay = parse_duration(text)) return now() + delay->ms;
  auto date = parse_date(text, DefaultZone::local);
  if (!date) date.error().message += ", or as a duration such as 3d";
  return date;
}

Status defer(Tool& tool) {
  const auto until = tool.value("--until");
  if (!until)
    return invalid_request("cli_parse", "--until is required: a duration such as 3d, a date, or now");
  const Timestamp time = ORCR_TRY(time_named(*until));
  if (time != 0 && time <= now()) Tool::warn("that time has passed, so the tasks are not deferred");
  return update_targets(tool, {.deferred_until = time});
}

}  // namespace

Verb defer_verb() {
  return {"defer",
          "Keep tasks from being ready for a time",
          {kIds, {"--until", "WHEN", "A duration such as 3d, a date or time, or now to end a deferral"}},
          defer};
}

}  // namespace orcr::task_tool
