// pi. An extension, plugins/pi.ts, reports in orcr-hook's own words.
#include "services/agents/providers/provider.h"

namespace orcr::agents {
namespace {

class Pi final : public Provider {
 public:
  [[nodiscard]] Traits traits() const override { return {.resumable = true}; }

  // pi has no guard of its own: a tool is either there or not.
  Result<bool> plan(const LaunchPlan& plan) const override {
    Strings& argv = plan.job.argv;
    add_arguments(argv, {"--extension", os::data_path("plugins/pi.ts")});
    if (plan.agent.permissions == Permissions::listed) {
      return invalid_request(
          "unsupported_permissions",
          "pi cannot hold a tool to a folder or a list of commands; use read-only or workspace");
    }
    Strings tools = plan.request.allow_tools;
    std::erase_if(tools,
                  [](const std::string& tool) { return contains(tool, "("); });  // Claude Code's rules.
    if (plan.agent.permissions == Permissions::read_only) {
      add_arguments(argv, {"--tools", "read,grep,find,ls"});
    } else if (!tools.empty()) {
      add_arguments(argv, {"--tools", join(tools, ",")});
    }
    if (!plan.session.id.empty()) add_arguments(argv, {"--session", plan.session.id});
    if (plan.agent.model) add_arguments(argv, {"--model", *plan.agent.model});
    if (plan.agent.effort) add_arguments(argv, {"--thinking", *plan.agent.effort});
    return false;
  }

  [[nodiscard]] Input input_for(const std::string& prompt) const override {
    return {over_draft(disarmed(prompt)) + "\r"};
  }
};

}  // namespace

const Provider& pi_adapter() {
  static const Pi adapter;
  return adapter;
}

}  // namespace orcr::agents
