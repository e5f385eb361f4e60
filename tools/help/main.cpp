// orcr-help: opens the manual that came with these binaries, wherever they are.
#include <algorithm>

#include "common/cli/tool.h"
#include "tools/help/manual.h"

namespace orcr::help_tool {
namespace {

struct Contents {
  std::vector<Page> pages;
  ORCR_FIELDS(Contents, pages);
};

struct PageText {
  Page page;
  std::string markdown;
  ORCR_FIELDS(PageText, page, markdown);
};

void list_pages(cli::Tool& tool, const Contents& contents) {
  cli::Table table{{"TOPIC", "PAGE", "ABOUT"}};
  for (const Page& page : contents.pages)
    table.rows.push_back({page.topic, fmt::format("{}({})", page.name, page.section), page.summary});
  tool.print(table);
  tool.hint("\nTo read one: orcr help TOPIC. To begin: orcr help tutorial");
}

// Returns if there is nothing to page with. Small systems lack man, and may drop share/man as they install.
void hand_over(const Page& page) {
  if (os::exists(roff_of(page))) std::ignore = os::replace_process({"man", "-l", roff_of(page)});
  for (const char* pager : {"less", "more"}) std::ignore = os::replace_process({pager, markdown_of(page)});
}

Status help(cli::Tool& tool) {
  const Contents contents{ORCR_TRY(read_contents())};
  if (!tool.has("TOPIC")) {
    tool.result(contents, [&](const Contents&) { list_pages(tool, contents); });
    return {};
  }
  const Page page = ORCR_TRY(find_page(contents.pages, tool.values("TOPIC").front()));
  if (tool.at_terminal() && !tool.json()) hand_over(page);
  const std::string markdown = ORCR_TRY(os::read_file(markdown_of(page)));
  tool.result(PageText{page, markdown}, [&](const PageText&) { tool.paragraph(markdown); });
  return {};
}

}  // namespace
}  // namespace orcr::help_tool

int main(int argc, char** argv) {
  return orcr::cli::run_tool({"orcr-help",
                              "Read the manual",
                              {{"TOPIC...", "", "A command or a page; without one, the pages are listed"}},
                              orcr::help_tool::help},
                             argc, argv);
}
