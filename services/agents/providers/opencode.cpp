// opencode. A plug-in, plugins/opencode.ts, reports in orcr-hook's own words.
#include "services/agents/providers/provider.h"

namespace orcr::agents {
namespace {

// The last rule that matches wins, and "*" sorts first.
wire::Object opencode_permissions(const LaunchPlan& plan) {
  const bool is_strict = plan.agent.permissions <= Permissions::listed;
  wire::Object rules;
  std::map<std::string, std::string> commands;
  if (is_strict) {
    commands["*"] = "deny";
    for (const char* tool : {"external_directory", "webfetch", "question"}) rules[tool] = wire::pack("deny");
    for (const std::string& command : plan.request.allow_commands)
      commands[command] = commands[command + " *"] = "allow";
    rules["bash"] = wire::pack(commands);
  }
  if (plan.agent.permissions == Permissions::read_only) rules["edit"] = wire::pack("deny");
  for (const std::string& tool : plan.request.allow_tools) rules[tool] = wire::pack("allow");
  return rules;
}

class Opencode final : public Provider {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.resumable = true, .interrupt_keys = "\x1b[27u\x1b[27u"};
  }

  Result<bool> plan(const LaunchPlan& plan) const override {
    if (plan.agent.effort)
      return invalid_request("invalid_effort",
                             "opencode takes no effort on its command line; leave out --effort");
    std::string& content = plan.job.env["OPENCODE_CONFIG_CONTENT"];
    auto config = wire::from_json<wire::Object>(content).value_or(wire::Object());
    config["plugin"] = wire::pack(Strings{"file://" + os::data_path("plugins/opencode.ts").string()});
    if (const wire::Object rules = opencode_permissions(plan); !rules.empty())
      config["permission"] = wire::pack(rules);
    content = wire::to_json(config);
    plan.job.env["ORCR_PERMISSIONS"] = name_of(plan.agent.permissions);

    Strings& argv = plan.job.argv;
    argv.insert(argv.begin(), {os::helper_path("orcr-tap"), "0;"});
    if (plan.agent.permissions == Permissions::bypass) argv.emplace_back("--auto");
    if (!plan.session.id.empty()) add_option(argv, "--session", plan.session.id);
    add_option(argv, "--model", plan.agent.model);
    if (!plan.request.prompt || plan.request.prompt->size() > kMaxArgumentBytes || !plan.session.id.empty())
      return false;
    add_option(argv, "--prompt", disarmed(without_controls(*plan.request.prompt)));
    return true;
  }

  // Its plug-ins load seconds before it takes input. It sets its window's title when it does.
  Signals read_report(const spool::Report& report, Session& session) const override {
    return report.kind == spool::Kind::terminal ? Signals{{Signal::Kind::ready}}
                                                : Provider::read_report(report, session);
  }

  [[nodiscard]] Input input_for(const std::string& prompt) const override {
    return {over_draft(disarmed(prompt)) + "\r"};
  }

  [[nodiscard]] Result<Answer> answer(const Block& block, const AgentAnswer& request) const override {
    return answer_by_keys(block, request, "\r");
  }

  [[nodiscard]] bool may_open_dialogs(Permissions permissions) const override {
    return permissions > Permissions::listed;
  }
};

}  // namespace

const Provider& opencode_adapter() {
  static const Opencode adapter;
  return adapter;
}

}  // namespace orcr::agents
