// orcr-call: sends any request from the shell.
#include "common/bus/frame.h"
#include "common/cli/tool.h"

namespace orcr {
namespace {

Status call(cli::Tool& tool) {
  const std::string method = tool.values("METHOD").front();
  const std::string text = ORCR_TRY(tool.text("JSON", bus::kMaxRequestBytes)).value_or("{}");
  const wire::Document params = ORCR_TRY(wire::Document::from_json(text));
  const Method any{method, Effect::writes, "", Patience::waits};
  const wire::Raw result =
      ORCR_TRY(ORCR_TRY(tool.client())->call(any, params.raw(), tool.value("--service").value_or("")));
  tool.result(result, [&](const wire::Raw& value) {
    tool.paragraph(tool.at_terminal() ? wire::to_indented_json(value) : wire::to_json(value));
  });
  return {};
}

}  // namespace
}  // namespace orcr

int main(int argc, char** argv) {
  return orcr::cli::run_tool({"orcr-call",
                              "Send any request, and print its result",
                              {{"METHOD", "", "Such as agent.ls"},
                               {"JSON?", "", "Its parameters; - reads them from stdin"},
                               {"--service", "NAME", "The service to ask, where several offer the method"}},
                              orcr::call},
                             argc, argv);
}
