// The pages of the manual, and the words by which people ask for them.
#pragma once

#include "common/os/process.h"

namespace orcr::help_tool {

struct Page {
  std::string topic;  // The shortest word that finds it.
  std::string name;
  std::string section;
  std::string summary;
  ORCR_FIELDS(Page, topic, name, section, summary);
};

// By section, then by name.
Result<std::vector<Page>> read_contents();
Result<Page> find_page(const std::vector<Page>& pages, const std::string& word);

Path markdown_of(const Page& page);
Path roff_of(const Page& page);

}  // namespace orcr::help_tool
