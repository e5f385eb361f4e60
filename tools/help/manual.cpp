#include "tools/help/manual.h"

#include <algorithm>
#include <set>

#include "tools/orcr/commands.h"

namespace orcr::help_tool {
namespace {

std::string without(const std::string& text, std::string_view prefix) {
  return text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}

std::string short_name(const std::string& name) { return without(without(name, "orcr-"), "from-"); }

// Every page begins "# NAME", then "NAME - SUMMARY".
std::string summary_in(const Path& file) {
  const std::string head = os::read_range(file, 0, 300).value_or("");
  const size_t dash = head.find(" - ");
  return dash == std::string::npos ? "" : head.substr(dash + 3, head.find('\n', dash) - dash - 3);
}

}  // namespace

Path markdown_of(const Page& page) {
  return os::data_path("manual") / (page.name + "." + page.section + ".md");
}

Path roff_of(const Page& page) {
  const Path plain =
      os::install_root() / "share/man" / ("man" + page.section) / (page.name + "." + page.section);
  return os::exists(plain) ? plain : Path(plain.string() + ".gz");
}

Result<std::vector<Page>> read_contents() {
  std::vector<Page> pages;
  for (const Path& file : os::entries_of(os::data_path("manual"))) {
    const Path stem = file.stem();
    pages.push_back({short_name(stem.stem()), stem.stem(), without(stem.extension(), "."), summary_in(file)});
  }
  if (pages.empty()) {
    return environment_error("manual_missing",
                             os::data_path("manual").string() + " has no pages; install orcr again");
  }
  std::ranges::sort(pages, {}, [](const Page& page) { return std::tie(page.section, page.name); });
  std::set<std::string> taken;
  for (Page& page : pages) {
    if (!taken.insert(page.topic).second) page.topic += "." + page.section;
  }
  return pages;
}

Result<Page> find_page(const std::vector<Page>& pages, const std::string& word) {
  // "orcr-memory(8)", "memory.8" and "memory" are all understood.
  std::string wanted = short_name(replace_all(replace_all(lowercase(word), "(", "."), ")", ""));
  if (std::ranges::count(kSwarmVerbs, wanted) > 0) wanted = "swarm";
  if (wanted == "config.json") wanted = "config";
  std::vector<std::string_view> topics;
  for (const Page& page : pages) {
    if (wanted == page.topic || wanted == short_name(page.name) + "." + page.section) return page;
    topics.push_back(page.topic);
  }
  const auto meant = nearest(wanted, topics);
  return not_found("the manual has no page on " + word + (meant ? " (did you mean " + *meant + "?)" : "") +
                   "; to list the pages: orcr help");
}

}  // namespace orcr::help_tool
