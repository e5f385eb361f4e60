#include "tools/task/listing.h"

namespace orcr::task_tool {
namespace {

Status search(Tool& tool) {
  const std::string words = join(tool.values("TEXT"), " ");
  if (trim(words).empty()) return invalid_request("cli_parse", "give some text to search for");
  return print_matches(tool, {.text = words},
                       tool.has("--all") ? "no match" : "no match; --all searches closed tasks too");
}

}  // namespace

Verb search_verb() {
  return {"search", "List the tasks that hold all these words",
          with_filter_options({{"TEXT...", "", "Words or parts of words, in any letter case"}}), search};
}

}  // namespace orcr::task_tool
