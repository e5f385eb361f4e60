// orcr-api: describes the socket API, and the server's present state.
#include "common/api/schema.h"
#include "common/cli/tool.h"
#include "common/protocol/api.h"

namespace orcr {
namespace {

struct Written {
  std::string written;
  ORCR_FIELDS(Written, written);
};

Status print_schema(cli::Tool& tool) {
  const wire::Raw schema = wire::pack(api::schema());
  const auto file = tool.value("--output");
  if (!file) {
    tool.result(schema, [&](const wire::Raw&) { tool.paragraph(wire::to_indented_json(schema)); });
    return {};
  }
  ORCR_CHECK(os::write_file(*file, wire::to_indented_json(schema) + "\n"));
  tool.result(Written{*file}, [&](const Written&) { tool.line("wrote {}", *file); });
  return {};
}

Status print_snapshot(cli::Tool& tool) {
  return tool.show(ApiSnapshot{}, [&](const Snapshot& snapshot) {
    tool.paragraph(wire::to_indented_json(wire::pack(snapshot)));
  });
}

}  // namespace
}  // namespace orcr

int main(int argc, char** argv) {
  return orcr::cli::run_tool(
      {.name = "orcr-api",
       .summary = "Describe the socket API",
       .verbs = {{"schema",
                  "Print the JSON Schema of every method and event",
                  {{"--output", "FILE", "Write it there"}},
                  orcr::print_schema},
                 {"snapshot", "Print every agent and loop that has not ended", {}, orcr::print_snapshot}}},
      argc, argv);
}
