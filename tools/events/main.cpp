// orcr-events: prints the journal, one JSON object a line.
#include "common/cli/tool.h"
#include "common/protocol/journal.h"

namespace orcr {
namespace {

struct EventBatch {
  std::vector<wire::Raw> events;
  ORCR_FIELDS(EventBatch, events);
};

wire::Raw with_place(const JournalEntry& entry) {
  wire::Object event = flattened(entry);
  event["seq"] = wire::pack(entry.seq);
  event["ts"] = wire::pack(entry.ts);

  return wire::pack(event);
}

Status print_events(cli::Tool& tool) {
  const bool follow = tool.has("--follow");
  const auto since = ORCR_TRY(tool.number("--since"));
  JournalRead read{.since = follow ? since : since.value_or(0), .kinds = tool.values("--kind")};
  EventBatch batch;
  for (bool more = true; more;) {
    const JournalPage page = ORCR_TRY(tool.call(read));
    read.since = page.cursor;
    read.wait = follow;
    more = follow || page.cursor < page.head;
    for (const JournalEntry& entry : page.entries) batch.events.push_back(with_place(entry));
    const bool is_one_envelope = tool.json() && !follow;
    if (is_one_envelope ? more : batch.events.empty()) continue;
    tool.result(std::exchange(batch, {}), [&](const EventBatch& ready) {
      for (const wire::Raw& event : ready.events) tool.paragraph(wire::to_json(event));
    });
  }
  return {};
}

}  // namespace
}  // namespace orcr

int main(int argc, char** argv) {
  return orcr::cli::run_tool({"orcr-events",
                              "Print the journal, one JSON object a line",
                              {{"-f,--follow", "", "Print events as they happen, from now or from --since"},
                               {"--since", "SEQ", "Only events after this one"},
                               {"--kind", "GLOB...", "Only events of this kind, such as 'agent.*'"}},
                              orcr::print_events},
                             argc, argv);
}
