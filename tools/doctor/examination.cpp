#include "tools/doctor/examination.h"

namespace orcr::doctor {

void Examination::add(Finding finding) {
  constexpr size_t kLinesOfOutput = 15;
  const Finding& added = findings.emplace_back(std::move(finding));
  if (tool.json()) return;
  tool.line("{:<8} {:<10} {}", name_of(added.verdict), added.check, added.message);
  const std::string output = added.output.value_or("");
  const auto lines = lines_of(output);
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), kLinesOfOutput)))
    tool.line("{:20}| {}", "", line);
  if (added.fix) tool.line("{:20}fix: {}", "", *added.fix);
  std::ignore = tool.flush();
}

// An error's message is its cause, then "; " and its remedy.
void Examination::fail(std::string check, const Error& error, std::string fix) {
  const size_t remedy = error.message.find("; ");
  fail(std::move(check), error.message.substr(0, remedy),
       remedy == std::string::npos ? std::move(fix) : error.message.substr(remedy + 2));
}

}  // namespace orcr::doctor
