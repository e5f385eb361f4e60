// Claude Code. Its hooks say what happens, its status file confirms them, and its transcript counts tokens.
#include <algorithm>

#include "common/base/random.h"
#include "services/agents/providers/provider.h"

namespace orcr::agents {
namespace {

wire::Raw claude_settings(const LaunchPlan& plan) {
  HookTable hooks;
  for (const char* event :
       {"SessionStart", "UserPromptSubmit", "PostToolBatch", "Stop", "StopFailure", "Interrupt"}) {
    hooks[event] = {{{{hook_command()}}}};
  }
  hooks["PreToolUse"] = {{{{hook_command("--before-tool"), 30}}}};
  hooks["PermissionRequest"] = {{{{hook_command("--await-answer"), static_cast<int>(days(7).ms / 1000)}}}};

  std::map<std::string, Strings> rules{{"allow", plan.request.allow_tools}};
  for (const std::string& command : plan.request.allow_commands)
    rules["allow"].push_back("Bash(" + command + ":*)");
  if (plan.agent.permissions == Permissions::listed) rules["allow"].emplace_back("Edit(./**)");
  if (plan.agent.permissions == Permissions::read_only) rules["deny"] = {"Edit", "Write", "NotebookEdit"};
  wire::Object settings{{"hooks", wire::pack(hooks)},
                        {"permissions", wire::pack(rules)},
                        {"disableAllHooks", wire::pack(false)}};
  if (plan.agent.permissions == Permissions::bypass)
    settings["skipDangerousModePermissionPrompt"] = wire::pack(true);
  return wire::pack(settings);
}

Block claude_failure(wire::Node hook) {
  const std::string_view error = hook["error"].text();
  BlockedKind kind = BlockedKind::unknown;
  if (error == "rate_limit" || error == "billing_error") kind = BlockedKind::limit;
  if (error == "authentication_failed") kind = BlockedKind::login;
  const std::string message = hook["last_assistant_message"].string();
  return {.kind = kind, .detail = message.empty() ? std::string(error) : message};
}

Block claude_request(wire::Node hook, const spool::Report& report) {
  Block block{
      .kind = BlockedKind::question, .by = BlockedBy::permission, .handle = report.answer.value_or("")};
  if (hook["tool_name"].text() != "AskUserQuestion") {
    block.detail = describe_tool(hook["tool_name"].text(), hook["tool_input"]);
    return block;
  }
  Strings questions;
  for (const wire::Node question : hook["tool_input"]["questions"].items()) {
    Strings labels;
    for (const wire::Node option : question["options"].items()) labels.push_back(option["label"].string());
    questions.push_back(question["question"].string() + " (" + join(labels, ", ") + ")");
  }
  block.by = BlockedBy::question;
  block.detail = join(questions, "\n");
  block.request = wire::to_json(hook["tool_input"].raw());
  return block;
}

Signal claude_stop(wire::Node hook) {
  Signal stop{.kind = Signal::Kind::stopped,
              .id = hook["prompt_id"].string(),
              .text = hook["last_assistant_message"].string()};
  for (const wire::Node task : hook["background_tasks"].items()) {
    if (task["type"].text() == "subagent") {
      stop.subagents.push_back(task["id"].string());
    } else {
      stop.background_shell = true;
    }
  }
  return stop;
}

// It appears with the first prompt, in a folder that is named after the directory.
Path claude_transcript(const Path& config, const std::string& session_id, std::string cwd) {
  const std::string name = session_id + ".jsonl";
  for (const Path& project : os::entries_of(config / "projects")) {
    if (os::exists(project / name)) return project / name;
  }
  std::ranges::replace_if(cwd, [](unsigned char each) { return std::isalnum(each) == 0; }, '-');
  return config / "projects" / cwd / name;
}

class Claude final : public Provider {
 public:
  [[nodiscard]] Traits traits() const override {
    return {
        .announces_tools = true, .keeps_transcript = true, .keeps_subagents_apart = true, .resumable = true};
  }

  Result<bool> plan(const LaunchPlan& plan) const override {
    constexpr std::array kModes = {"dontAsk", "dontAsk", "auto", "bypassPermissions"};
    const Path settings = plan.folder / "claude-settings.json";
    ORCR_CHECK(os::write_file(settings, wire::to_json(claude_settings(plan))));

    Strings& argv = plan.job.argv;
    add_arguments(argv, plan.session.id.empty() ? Strings{"--session-id", new_uuid()}
                                                : Strings{"--resume", plan.session.id});
    add_arguments(argv, {"--settings", settings, "--permission-mode",
                         kModes.at(static_cast<size_t>(plan.agent.permissions))});
    add_option(argv, "--model", plan.agent.model);
    add_option(argv, "--effort", plan.agent.effort);
    // Its own ten retries take three minutes, in which no hook says that anything is wrong.
    plan.job.env.emplace("CLAUDE_CODE_MAX_RETRIES", "2");

    if (!plan.request.prompt || plan.request.prompt->size() > kMaxArgumentBytes) return false;
    add_arguments(argv, {"--", disarmed(without_controls(*plan.request.prompt))});
    return true;
  }

  Signals read_report(const spool::Report& report, Session& session) const override {
    using enum Signal::Kind;
    const auto hook = wire::Document::from_json(report.text).value_or(wire::Document());
    const std::string_view event = hook["hook_event_name"].text();
    const std::string turn = hook["prompt_id"].string();
    const std::string owner = hook["agent_id"].string() + "/";

    if (event == "PermissionRequest") return {{.kind = blocked, .block = claude_request(hook, report)}};
    if (event == "PostToolBatch") return {{tools_finished, owner}};
    if (!hook["agent_id"].is_null())
      return event == "PreToolUse" ? Signals{{tool_started, owner}} : Signals{};

    session.follow(hook["session_id"].text(), hook["transcript_path"].text());
    if (const int64_t window = hook["context_window"]["context_window_size"].integer(); window > 0)
      session.context_window = window;
    if (event == "SessionStart") {
      session.pulse_folder = Path(session.transcript).parent_path().parent_path().parent_path() / "sessions";
      return {{launched}};
    }
    if (event == "UserPromptSubmit") {
      session.transcript_lags = true;
      return {{hook["prompt"].text().starts_with("<task-notification>") ? woke : accepted, turn}};
    }
    if (event == "PreToolUse") return {{woke}, {tool_started, owner}};
    if (event == "Stop") return {claude_stop(hook)};
    if (event == "StopFailure") return {{.kind = failed, .block = claude_failure(hook)}};
    if (event == "Interrupt") return {{.kind = failed, .block = interruption()}};
    return {};
  }

  Signals read_transcript(std::string_view text, Session& session) const override {
    // Most of a transcript's bytes are in records of no use here.
    if (!contains(text, R"("type":"assistant")") && !contains(text, R"("promptSource")") &&
        !contains(text, R"("turn_duration")"))
      return {};
    const auto line = wire::Document::from_json(text).value_or(wire::Document());
    if (line["promptId"].is_text()) {
      session.transcript_turn = line["promptId"].text();
      session.transcript_lags = true;
    }
    if (line["subtype"].text() == "turn_duration") session.transcript_lags = false;
    if (line["type"].text() != "assistant" || line["isApiErrorMessage"].boolean()) return {};

    const wire::Node message = line["message"];
    const wire::Node usage = message["usage"];
    const Tokens tokens{usage["input_tokens"].integer() + usage["cache_creation_input_tokens"].integer(),
                        usage["output_tokens"].integer(), usage["cache_read_input_tokens"].integer()};
    session.count(message["id"].text(), tokens);
    session.set_context(tokens.input + tokens.cached);
    const std::string said = text_of(message["content"]);
    if (trim(said).empty() || session.transcript_turn.empty()) return {};
    return {{Signal::Kind::said, session.transcript_turn, said}};
  }

  void locate(const Stranger& agent, Session& session) const override {
    for (const int pid : processes_of(agent)) {
      Environment env = os::environment_of(pid);
      const Path config =
          env["CLAUDE_CONFIG_DIR"].empty() ? env["HOME"] + "/.claude" : env["CLAUDE_CONFIG_DIR"];
      const auto text = os::read_file(config / "sessions" / (std::to_string(pid) + ".json"));
      if (!text) continue;
      const auto pulse = wire::Document::from_json(*text).value_or(wire::Document());
      const std::string id = pulse["sessionId"].string();
      if (id.empty() || (id == session.id && os::exists(session.transcript))) return;
      session.pulse_folder = config / "sessions";
      return session.follow(id, claude_transcript(config, id, agent.cwd).string());
    }
  }

  [[nodiscard]] Signals read_without_hooks(std::string_view text, const Session& session) const override {
    using enum Signal::Kind;
    constexpr std::string_view kInterrupted = "[Request interrupted by user";
    if (!contains(text, R"("promptSource")") && !contains(text, R"("turn_duration")") &&
        !contains(text, R"("isApiErrorMessage")") && !contains(text, kInterrupted))
      return {};
    const auto line = wire::Document::from_json(text).value_or(wire::Document());
    const std::string words = text_of(line["message"]["content"]);
    if (line["subtype"].text() == "turn_duration") return {{finished, session.transcript_turn}};
    if (line["isApiErrorMessage"].boolean()) {
      Block block = claude_failure(line);
      block.detail = words;
      return {{.kind = failed, .block = std::move(block)}};
    }
    if (line["promptSource"].is_text() && !line["isMeta"].boolean())
      return {{line["promptSource"].text() == "system" ? woke : accepted, line["promptId"].string()}};
    if (line["type"].text() == "user" && words.starts_with(kInterrupted))
      return {{.kind = failed, .block = interruption()}};
    return {};
  }

  [[nodiscard]] std::vector<LogEntry> entries(wire::Node line) const override {
    const std::string role = line["type"].string();
    if ((role != "user" && role != "assistant") || line["isMeta"].boolean() ||
        line["isCompactSummary"].boolean())
      return {};
    const wire::Node content = line["message"]["content"];
    std::vector<LogEntry> entries;
    if (content.is_text()) entries.push_back({.text = content.string()});
    for (const wire::Node block : content.items()) {
      LogEntry& entry = entries.emplace_back(
          LogEntry{.kind = enum_named<EntryKind>(block["type"].text()).value_or(EntryKind::other)});
      entry.text = block["text"].string() + block["thinking"].string() + text_of(block["content"]);
      if (entry.kind == EntryKind::tool_use)
        entry = {
            .kind = entry.kind, .text = wire::to_json(block["input"].raw()), .tool = block["name"].string()};
    }
    for (LogEntry& entry : entries) {
      entry.role = role;
      entry.timestamp = line["timestamp"].string();
      if (line["isApiErrorMessage"].boolean()) entry.kind = EntryKind::other;
      if (const wire::Node usage = line["message"]["usage"]; usage.is_map()) {
        entry.input_tokens = usage["input_tokens"].integer();
        entry.output_tokens = usage["output_tokens"].integer();
      }
    }
    return entries;
  }

  // Ctrl-S sets any draft aside. One long paste would be wrapped as lesser text, and a piece that ends like
  // an image's name would lose the Enter, so the prompt goes in small pastes, cut after each newline and dot.
  // The closing space keeps a last backslash or :word from taking the Enter.
  [[nodiscard]] Input input_for(const std::string& prompt) const override {
    const std::string text = disarmed(without_controls(prompt)) + " ";
    std::string keys = "\x13";
    for (std::string_view rest = text; !rest.empty();) {
      std::string_view piece = head_of(rest, 200);
      if (piece.empty()) piece = rest.substr(0, 1);
      if (const size_t cut = piece.find_first_of("\n."); cut != std::string_view::npos)
        piece = piece.substr(0, cut + 1);
      keys += bracketed(piece);
      rest.remove_prefix(piece.size());
    }
    return {keys + "\r"};
  }

  [[nodiscard]] Result<Answer> answer(const Block& block, const AgentAnswer& request) const override {
    if (block.handle.empty()) return must_attach(block);
    wire::Object decision{{"behavior", wire::pack(request.allow == false ? "deny" : "allow")}};
    if (request.allow == false) {
      decision["message"] = wire::pack(request.text.value_or("This was denied. Go on without it."));
    } else if (block.by == BlockedBy::question) {
      const wire::Document asked = ORCR_TRY(wire::Document::from_json(block.request));
      std::map<std::string, std::string> answers;
      for (const wire::Node question : asked["questions"].items())
        answers[question["question"].string()] = request.text.value_or("yes");
      decision["updatedInput"] =
          wire::pack(wire::Object{{"questions", asked["questions"].raw()}, {"answers", wire::pack(answers)}});
    }
    const wire::Object output{{"hookEventName", wire::pack("PermissionRequest")},
                              {"decision", wire::pack(decision)}};
    return Answer{.to_hook = wire::to_json(wire::Object{{"hookSpecificOutput", wire::pack(output)}})};
  }

  [[nodiscard]] std::span<const Dialog> dialogs() const override {
    static constexpr auto kDialogs = std::to_array<Dialog>({
        {"Trust this ", BlockedKind::unknown, "give --trust, or run claude there once"},
        {"use this API key?", BlockedKind::login, "run claude once and answer it"},
        {"Select login method", BlockedKind::login, "run claude once and log in"},
        {"Choose the text style", BlockedKind::login, "run claude once and finish its set-up"},
        {"Bypass Permissions mode", BlockedKind::unknown, "choose other --permissions"},
        {"Settings Error", BlockedKind::unknown,
         "mend the settings; for an unknown hook event, update Claude Code"},
    });
    return kDialogs;
  }

  [[nodiscard]] std::string trust_keys(std::string_view screen) const override {
    if (!contains(screen, dialogs().front().words)) return "";
    for (const std::string_view line : lines_of(screen)) {
      if (contains(line, "❯")) return contains(line, "Yes") ? "\r" : "\x1b[B";
    }
    return "";
  }

  [[nodiscard]] bool may_open_dialogs(Permissions permissions) const override {
    return permissions > Permissions::listed;
  }
};

}  // namespace

const Provider& claude_adapter() {
  static const Claude adapter;
  return adapter;
}

}  // namespace orcr::agents
