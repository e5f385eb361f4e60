// Gemini CLI. Its hooks say what happens, and its window title is the pulse that confirms them.
#include <fmt/format.h>

#include "services/agents/providers/provider.h"

namespace orcr::agents {
namespace {

// Links each entry of one folder into another, but for the one named.
Status link_entries(const Path& from, const Path& into, std::string_view but) {
  ORCR_CHECK(os::make_directories(into));
  std::error_code error;
  for (const Path& entry : os::entries_of(from)) {
    if (entry.filename() != but) std::filesystem::create_symlink(entry, into / entry.filename(), error);
  }
  return {};
}

// No flag adds hooks, and only root may give a file of defaults. So it gets a home of links to the user's
// own, with one more extension in it.
Status make_gemini_home(const LaunchPlan& plan) {
  Environment& env = plan.job.env;
  const Path theirs =
      Path(env.contains("GEMINI_CLI_HOME") ? env["GEMINI_CLI_HOME"] : env["HOME"]) / ".gemini";
  const Path ours = plan.folder / "home/.gemini";
  env["GEMINI_CLI_HOME"] = ours.parent_path();
  ORCR_CHECK(os::make_directories(theirs / "tmp"));  // Its conversations, which must outlive this home.
  ORCR_CHECK(link_entries(theirs, ours, "extensions"));
  ORCR_CHECK(link_entries(theirs / "extensions", ours / "extensions", "orcr"));

  HookTable hooks;
  for (const char* event : {"SessionStart", "BeforeAgent", "AfterAgent", "AfterTool", "Notification"})
    hooks[event] = {{{{hook_command()}}}};
  hooks["BeforeTool"] = {{{{hook_command("--before-tool")}}}};
  const Path extension = ours / "extensions/orcr";
  ORCR_CHECK(os::make_directories(extension / "hooks"));
  ORCR_CHECK(os::write_file(extension / "gemini-extension.json", R"({"name": "orcr", "version": "1.0.0"})"));
  return os::write_file(extension / "hooks/hooks.json",
                        wire::to_json(wire::Object{{"hooks", wire::pack(hooks)}}));
}

// A JSON string or list is TOML too.
std::string gemini_policy(const LaunchPlan& plan) {
  std::string policy;
  const auto rule = [&](const Strings& tools, std::string_view decision, int priority) {
    if (!tools.empty())
      policy += fmt::format("[[rule]]\ntoolName = {}\ndecision = \"{}\"\npriority = {}\n",
                            wire::to_json(tools), decision, priority);
  };
  if (plan.agent.permissions <= Permissions::listed)
    rule({"run_shell_command", "web_fetch", "ask_user"}, "deny", 800);
  if (plan.agent.permissions == Permissions::read_only) rule({"write_file", "replace"}, "deny", 800);
  rule(plan.request.allow_tools, "allow", 900);
  if (const Strings& commands = plan.request.allow_commands; !commands.empty()) {
    policy += fmt::format(
        "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = {}\ndecision = \"allow\"\npriority = "
        "900\n",
        wire::to_json(commands));
  }
  return policy;
}

Pulse gemini_pulse(std::string_view title) {
  if (contains(title, "✋")) return Pulse::waiting;
  if (contains(title, "◇")) return Pulse::idle;
  return contains(title, "✦") || contains(title, "⏲") ? Pulse::busy : Pulse::unknown;
}

class Gemini final : public Provider {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.takes_input_mid_turn = false, .announces_tools = true, .resumable = true};
  }

  Result<bool> plan(const LaunchPlan& plan) const override {
    if (plan.agent.effort)
      return invalid_request("invalid_effort", "Gemini CLI takes no effort; leave out --effort");
    ORCR_CHECK(make_gemini_home(plan));
    if (plan.request.trust) plan.job.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true";

    Strings& argv = plan.job.argv;
    argv.insert(argv.begin(), {os::helper_path("orcr-tap"), "0;"});
    add_option(argv, "--approval-mode", plan.agent.permissions == Permissions::bypass ? "yolo" : "auto_edit");
    if (const std::string policy = gemini_policy(plan); !policy.empty()) {
      ORCR_CHECK(os::write_file(plan.folder / "policy.toml", policy));
      add_option(argv, "--policy", plan.folder / "policy.toml");
    }
    if (!plan.session.id.empty()) add_option(argv, "--resume", plan.session.id);
    add_option(argv, "--model", plan.agent.model);
    if (!plan.request.prompt || plan.request.prompt->size() > kMaxArgumentBytes) return false;
    add_option(argv, "--prompt-interactive", disarmed(without_controls(*plan.request.prompt)));
    return true;
  }

  Signals read_report(const spool::Report& report, Session& session) const override {
    using enum Signal::Kind;
    // Its title reads "Ready" behind a start-up dialog too, so only a hook starts the pulse.
    if (report.kind == spool::Kind::terminal) {
      session.note = name_of(gemini_pulse(report.text));
      return session.context_window == 0 ? Signals{}
                                         : Signals{{.kind = pulse, .pulse = gemini_pulse(report.text)}};
    }
    const auto hook = wire::Document::from_json(report.text).value_or(wire::Document());
    const std::string_view event = hook["hook_event_name"].text();
    session.follow(hook["session_id"].text(), hook["transcript_path"].text());
    session.context_window = 1'048'576;  // Of every Gemini model that it offers.

    if (event == "SessionStart")
      return {{launched}, {.kind = pulse, .pulse = enum_named<Pulse>(session.note).value_or(Pulse::unknown)}};
    if (event == "BeforeAgent") return {{accepted}};
    if (event == "BeforeTool") return {{tool_started}};
    if (event == "AfterTool") return {{tools_finished}};
    if (event == "Notification") {
      const BlockedBy by =
          hook["details"]["type"].text() == "ask_user" ? BlockedBy::question : BlockedBy::permission;
      return {{.kind = blocked,
               .block = Block{.kind = BlockedKind::question,
                              .by = by,
                              .detail = describe_tool(hook["message"].text(), hook["details"])}}};
    }
    if (event != "AfterAgent") return {};
    if (hook["prompt_response"].text() != "[no response text]")
      return {{.kind = stopped, .text = hook["prompt_response"].string()}};
    return {{.kind = failed,
             .block = Block{.detail = "its turn ended without a reply, as after an error from its API"}}};
  }

  Signals read_transcript(std::string_view text, Session& session) const override {
    const auto line = wire::Document::from_json(text).value_or(wire::Document());
    if (const wire::Node tokens = line["tokens"]; tokens.is_map()) {
      const int64_t cached = tokens["cached"].integer();
      session.count(line["id"].text(), {tokens["input"].integer() - cached,
                                        tokens["output"].integer() + tokens["thoughts"].integer(), cached});
      session.set_context(tokens["total"].integer());
    }
    return {};
  }

  // From the spool: its own transcript repeats a message each time it grows.
  [[nodiscard]] std::vector<LogEntry> entries(wire::Node line) const override {
    if (line["kind"].text() != "native") return Provider::entries(line);
    const auto hook = wire::Document::from_json(line["text"].text()).value_or(wire::Document());
    const std::string_view event = hook["hook_event_name"].text();
    const std::string time = hook["timestamp"].string();
    if (event == "AfterAgent")
      return {{"assistant", EntryKind::text, hook["prompt_response"].string(), std::nullopt, time}};
    if (event == "BeforeTool")
      return {{"assistant", EntryKind::tool_use, wire::to_json(hook["tool_input"].raw()),
               hook["tool_name"].string(), time}};
    if (event == "AfterTool")
      return {
          {"user", EntryKind::tool_result, text_of(hook["tool_response"]["llmContent"]), std::nullopt, time}};
    return {};
  }

  // An Enter that follows a paste within 40 ms is taken for a newline.
  [[nodiscard]] Input input_for(const std::string& prompt) const override {
    return {over_draft(disarmed(prompt)), millis(100)};
  }

  [[nodiscard]] Result<Answer> answer(const Block& block, const AgentAnswer& request) const override {
    return answer_by_keys(block, request, "1");
  }

  [[nodiscard]] std::span<const Dialog> dialogs() const override {
    static constexpr auto kDialogs = std::to_array<Dialog>({
        {"Do you trust", BlockedKind::unknown, "give --trust, or run gemini there once"},
        {"How would you like to authenticate", BlockedKind::login, "run gemini once and log in"},
    });
    return kDialogs;
  }

  [[nodiscard]] bool may_open_dialogs(Permissions /*permissions*/) const override { return true; }
};

}  // namespace

const Provider& gemini_adapter() {
  static const Gemini adapter;
  return adapter;
}

}  // namespace orcr::agents
