// Codex. A hook gives the receipt, the rollout the end of the turn, and its terminal reports the dialogs.
#include <fmt/format.h>
#include <sodium.h>

#include "common/git/project.h"
#include "services/agents/providers/codex_rollouts.h"

namespace orcr::agents {
namespace {

// A JSON string is a TOML string too.
std::string toml_string(const std::string& text) { return wire::to_json(text); }

std::string sha256(std::string_view text) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> digest{};
  crypto_hash_sha256(digest.data(), reinterpret_cast<const unsigned char*>(text.data()), text.size());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

// Trusting each by its hash leaves the user's own unreviewed hooks untrusted.
Strings codex_hooks() {
  constexpr auto kEvents = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"UserPromptSubmit", "user_prompt_submit"},
       {"PreToolUse", "pre_tool_use"},
       {"PostToolUse", "post_tool_use"},
       {"PermissionRequest", "permission_request"},
       {"SubagentStart", "subagent_start"},
       {"SubagentStop", "subagent_stop"}});
  Strings settings;
  Strings trusted;
  for (const auto& [event, key] : kEvents) {
    const std::string command = toml_string(hook_command(event == "PreToolUse" ? "--before-tool" : ""));
    settings.push_back(
        fmt::format(R"(hooks.{}=[{{hooks=[{{type="command",command={},timeout=30}}]}}])", event, command));
    const std::string hash = sha256(fmt::format(
        R"({{"event_name":"{}","hooks":[{{"async":false,"command":{},"timeout":30,"type":"command"}}]}})",
        key, command));
    trusted.push_back(
        fmt::format(R"("/<session-flags>/config.toml:{}:0:0"={{trusted_hash="sha256:{}"}})", key, hash));
  }
  settings.push_back("hooks.state={" + join(trusted, ",") + "}");
  return settings;
}

Strings codex_sandbox(const LaunchPlan& plan) {
  const Permissions permissions = plan.agent.permissions;
  if (permissions == Permissions::bypass) return {"--dangerously-bypass-approvals-and-sandbox"};
  if (permissions == Permissions::read_only) return {"-s", "read-only"};
  Strings options = {"-s", "workspace-write", "--add-dir", plan.agent.data_dir};
  // Around each command it makes and removes mount points in every writable folder, and two with different
  // TMPDIRs then pull them from under each other. So /tmp is not shared, and in the git directory they stay.
  if (plan.job.env.contains("TMPDIR"))
    add_arguments(options, {"-c", "sandbox_workspace_write.exclude_slash_tmp=true"});
  const auto checkout = git::find_checkout(plan.job.cwd);
  if (checkout && checkout->git_dir != checkout->common_dir) {
    for (const char* name : {".git", ".codex", ".agents", ".aws"})
      std::ignore = os::make_directories(checkout->common_dir / name);
  }
  // It commits only if it may write to both, and reaches orcr's socket only with the network.
  if (checkout) add_arguments(options, {"--add-dir", checkout->common_dir, "--add-dir", checkout->git_dir});
  if (permissions == Permissions::workspace)
    add_arguments(options, {"-c", "sandbox_workspace_write.network_access=true"});
  return options;
}

Block codex_failure(wire::Node error, const Session& session) {
  const wire::Node info = error["codex_error_info"];
  const int64_t status = info.item(0)["http_status_code"].integer();
  Block block{.detail = error["message"].string()};
  if (info.text() == "usage_limit_exceeded" || status == 429) block.kind = BlockedKind::limit;
  if (info.text() == "unauthorized" || status == 401) block.kind = BlockedKind::login;
  if (info.text() == "usage_limit_exceeded") block.resets_at = session.resets_at;
  return block;
}

std::string codex_questions(wire::Node input) {
  Strings questions;
  for (const wire::Node question : input["questions"].items()) {
    Strings labels;
    for (const wire::Node option : question["options"].items())
      labels.push_back(option.string() + option["label"].string());
    questions.push_back(question["title"].string() + question["question"].string() + " (" +
                        join(labels, ", ") + ")");
  }
  return join(questions, "\n");
}

Signals read_codex_state(std::string_view report, Session& session) {
  using enum Signal::Kind;
  if (contains(report, "state=idle")) return {{ready}};
  if (contains(report, "state=working")) return {{unblocked}};
  if (!contains(report, "state=blocked") || contains(report, "id=startup/")) return {};
  const BlockedBy by = contains(report, "kind=permission") ? BlockedBy::permission : BlockedBy::question;
  return {
      {.kind = blocked,
       .block = Block{.kind = BlockedKind::question, .by = by, .detail = session.note, .handle = "dialog"}}};
}

void count_codex_tokens(wire::Node payload, Session& session) {
  for (const char* window : {"primary", "secondary"}) {
    const wire::Node limit = payload["rate_limits"][window];
    if (limit["used_percent"].real() >= 100) session.resets_at = limit["resets_at"].integer() * 1000;
  }
  const wire::Node info = payload["info"];
  if (info.is_null()) return;
  const wire::Node total = info["total_token_usage"];
  const int64_t cached = total["cached_input_tokens"].integer();
  session.count(session.id,
                {total["input_tokens"].integer() - cached, total["output_tokens"].integer(), cached});
  session.context_window = info["model_context_window"].integer();
  session.set_context(info["last_token_usage"]["total_tokens"].integer());
}

class Codex final : public Provider {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.announces_tools = true, .keeps_transcript = true, .resumable = true, .found_by_prompt = true};
  }

  Result<bool> plan(const LaunchPlan& plan) const override {
    Strings settings = codex_hooks();
    // A login shell would drop the caller's PATH, and orcr with it.
    settings.emplace_back("allow_login_shell=false");
    // Without the last, a provider that cannot be reached is retried in silence for ever.
    add_arguments(settings, {"check_for_update_on_startup=false", R"(approval_policy="never")",
                             "features.unbounded_connection_retries=false"});
    if (plan.agent.effort) settings.push_back("model_reasoning_effort=" + toml_string(*plan.agent.effort));
    if (plan.request.trust)
      settings.push_back("projects={" + toml_string(plan.job.cwd) + R"(={trust_level="trusted"}})");

    Strings& argv = plan.job.argv;
    argv.insert(argv.begin(), {os::helper_path("orcr-tap"), "7501;"});
    if (!plan.session.id.empty()) add_arguments(argv, {"resume", plan.session.id});
    add_arguments(argv, {"--no-daemon", "-C", plan.job.cwd});
    add_arguments(argv, codex_sandbox(plan));
    add_option(argv, "--model", plan.agent.model);
    for (const std::string& setting : settings) add_arguments(argv, {"-c", setting});

    // Typed this early, its Enter is often lost. But as an argument, a leading ! would run as a command.
    const std::string prompt = without_controls(plan.request.prompt.value_or(""));
    if (prompt.empty() || prompt.size() > kMaxArgumentBytes || disarmed(prompt) != prompt) return false;
    add_arguments(argv, {"--", prompt});
    return true;
  }

  Signals read_report(const spool::Report& report, Session& session) const override {
    using enum Signal::Kind;
    if (report.kind == spool::Kind::terminal) return read_codex_state(report.text, session);
    const auto hook = wire::Document::from_json(report.text).value_or(wire::Document());
    const std::string_view event = hook["hook_event_name"].text();
    const std::string_view tool = hook["tool_name"].text();

    if (event == "SubagentStart") return {{subagent_started, hook["agent_id"].string()}};
    if (event == "SubagentStop") return {{subagent_finished, hook["agent_id"].string()}};
    if (event == "PostToolUse") return {{tools_finished, hook["tool_use_id"].string()}};
    if (event == "PermissionRequest") session.note = describe_tool(tool, hook["tool_input"]);
    if (event == "PreToolUse") {
      Signals signals{{tool_started, hook["tool_use_id"].string()}};
      if (tool.starts_with("request_user_input")) session.note = codex_questions(hook["tool_input"]);
      if (tool == "request_user_input_async") {
        signals.push_back(
            {.kind = will_ask,
             .block =
                 Block{.kind = BlockedKind::question, .by = BlockedBy::question, .detail = session.note}});
      }
      return signals;
    }
    if (event != "UserPromptSubmit" || !hook["agent_id"].is_null()) return {};
    session.follow(hook["session_id"].text(), hook["transcript_path"].text());
    return {{accepted, hook["turn_id"].string()}};
  }

  Signals read_transcript(std::string_view text, Session& session) const override {
    using enum Signal::Kind;
    if (!contains(text.substr(0, 200), R"("event_msg")")) return {};
    const auto line = wire::Document::from_json(text).value_or(wire::Document());
    const wire::Node payload = line["payload"];
    const std::string_view type = payload["type"].text();
    const std::string turn = payload["turn_id"].string();

    if (type == "token_count") count_codex_tokens(payload, session);
    if (type == "turn_aborted") return {{.kind = failed, .id = turn, .block = interruption()}};
    if (type != "task_complete") return {};
    if (payload["error"].is_null()) return {{finished, turn, payload["last_agent_message"].string()}};
    return {{.kind = failed, .id = turn, .block = codex_failure(payload["error"], session)}};
  }

  void locate(const Stranger& agent, Session& session) const override {
    locate_rollout(*this, agent, session);
  }

  [[nodiscard]] Signals read_without_hooks(std::string_view text, const Session& /*session*/) const override {
    if (!contains(text.substr(0, 200), R"("task_started")")) return {};
    const auto line = wire::Document::from_json(text).value_or(wire::Document());
    return {{Signal::Kind::accepted, line["payload"]["turn_id"].string()}};
  }

  [[nodiscard]] std::vector<LogEntry> entries(wire::Node line) const override {
    const wire::Node payload = line["payload"];
    const std::string_view type = payload["type"].text();
    const std::string_view item = payload["item"]["type"].text();
    LogEntry entry{.role = "assistant", .timestamp = line["timestamp"].string()};
    if (type == "item_completed" && (item == "UserMessage" || item == "AgentMessage")) {
      entry.text = text_of(payload["item"]["content"]);
    } else if (type == "reasoning") {
      entry.kind = EntryKind::thinking;
      entry.text = text_of(payload["summary"]);
    } else if (type.ends_with("_call")) {
      entry.kind = EntryKind::tool_use;
      entry.tool = payload["name"].string();
      entry.text = payload["arguments"].string() + payload["input"].string();
    } else if (type.ends_with("_call_output")) {
      entry.kind = EntryKind::tool_result;
      entry.text = text_of(payload["output"]);
    } else if (type == "task_complete") {
      entry.kind = EntryKind::other;
      entry.text = payload["error"]["message"].text();
    }
    if (item == "UserMessage" || entry.kind == EntryKind::tool_result) entry.role = "user";
    if (entry.text.empty() && !entry.tool) return {};
    return {std::move(entry)};
  }

  // The space disarms a leading / or !, and Codex trims it.
  [[nodiscard]] Input input_for(const std::string& prompt) const override {
    return {over_draft(" " + prompt) + "\r"};
  }

  [[nodiscard]] Result<Answer> answer(const Block& block, const AgentAnswer& request) const override {
    return block.handle.empty() ? Provider::answer(block, request) : answer_by_keys(block, request, "y");
  }

  [[nodiscard]] std::span<const Dialog> dialogs() const override {
    static constexpr auto kDialogs = std::to_array<Dialog>({
        {"Trust this folder?", BlockedKind::unknown, "give --trust, or run codex there once"},
        {"Sign in with ChatGPT", BlockedKind::login, "run: codex login"},
        {"Hooks need review", BlockedKind::unknown, "run codex there once and review them"},
        {"Try new model", BlockedKind::unknown, "run codex once and choose"},
        {"open in another app", BlockedKind::unknown, "end the other codex"},
    });
    return kDialogs;
  }

  [[nodiscard]] bool may_open_dialogs(Permissions /*permissions*/) const override { return true; }
};

}  // namespace

const Provider& codex_adapter() {
  static const Codex adapter;
  return adapter;
}

}  // namespace orcr::agents
