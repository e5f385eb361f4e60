#include <cstdio>

#include "tools/agent/verbs.h"

namespace orcr::agent_tool {

Status for_each_target(cli::Tool& tool, const std::function<Status(const std::string&)>& each) {
  const std::string& given = tool.values("TARGET").front();
  if (given != "-") return each(given);
  std::string line;
  for (int byte = 0; byte != EOF;) {
    byte = std::getchar();
    if (byte != '\n' && byte != EOF) {
      if (line.size() < 4096) line += static_cast<char>(byte);
      continue;
    }
    const std::string target(cli::Tool::first_field(std::exchange(line, {})));
    if (const Status status = target.empty() ? Status() : each(target); !status) tool.report(status.error());
    ORCR_CHECK(tool.flush());
  }
  return {};
}

}  // namespace orcr::agent_tool
