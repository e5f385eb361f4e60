#include "services/agents/providers/provider.h"

#include <unistd.h>

#include <algorithm>

namespace orcr::agents {
namespace {

Signal blocked_signal(const spool::Report& report) {
  const std::string what = report.what.value_or("");
  Block block{.kind = enum_named<BlockedKind>(what).value_or(BlockedKind::question),
              .by = enum_named<BlockedBy>(what).value_or(BlockedBy::error),
              .detail = std::string(trim(report.text)),
              .resets_at = report.resets_at,
              .handle = report.answer.value_or("")};
  return {.kind = block.is_open() ? Signal::Kind::blocked : Signal::Kind::failed, .block = std::move(block)};
}

}  // namespace

AwaitedPrompt AwaitedPrompt::of(std::string_view prompt) {
  return {std::string(head_of(trim(without_controls(prompt)), 1000)), now()};
}

void Session::follow(std::string_view session_id, std::string_view transcript_path) {
  if (!session_id.empty()) id = session_id;
  if (transcript_path.empty() || transcript_path == transcript) return;
  transcript = transcript_path;
  transcript_read = 0;
}

void Session::count(std::string_view key, Tokens total) {
  if (counted_key != key) counted = {};
  constexpr int64_t kMostTokens = 1'000'000'000'000;  // So that no sum of them can overflow.
  for (const auto kind : {&Tokens::input, &Tokens::output, &Tokens::cached}) {
    total.*kind = std::clamp<int64_t>(total.*kind, 0, kMostTokens);
    tokens.*kind = std::min(kMostTokens, tokens.*kind + std::max<int64_t>(0, total.*kind - counted.*kind));
  }
  counted_key = key;
  counted = total;
}

void Session::set_context(int64_t used) {
  if (context_window > 0)
    context_percent = static_cast<int>(std::clamp<int64_t>(used * 100 / context_window, 0, 100));
}

Signals Provider::read_report(const spool::Report& report, Session& session) const {
  using enum spool::Kind;
  session.follow(report.session.value_or(""), "");
  switch (report.kind) {
    case ready: return {{Signal::Kind::ready}};
    case accepted: return {{Signal::Kind::accepted}};
    case done: return {{.kind = Signal::Kind::finished, .text = report.text}};
    case blocked: return {blocked_signal(report)};
    case answered: return {{Signal::Kind::unblocked}};
    case interrupted: return {{.kind = Signal::Kind::failed, .block = interruption()}};
    case tool_started: return {{Signal::Kind::tool_started}};
    case tool_finished: return {{Signal::Kind::tools_finished}};
    case usage:
      session.counted_key.clear();
      session.count("report",
                    {report.input.value_or(0), report.output.value_or(0), report.cached.value_or(0)});
      if (report.context) session.context_percent = report.context;
      return {};
    default: return {};
  }
}

Signals Provider::read_transcript(std::string_view /*line*/, Session& /*session*/) const { return {}; }

std::vector<LogEntry> Provider::entries(wire::Node line) const {
  const auto report = line.as<spool::Report>().value_or(spool::Report{});
  LogEntry entry{.role = "assistant", .text = report.text, .timestamp = to_rfc3339(report.ts)};
  using enum spool::Kind;
  if (report.kind == prompt || report.kind == tool_finished) entry.role = "user";
  if (report.kind == blocked) entry.kind = EntryKind::other;
  if (report.kind == tool_started || report.kind == tool_finished) {
    entry.kind = report.kind == tool_started ? EntryKind::tool_use : EntryKind::tool_result;
    entry.tool = report.what;
  }
  if (entry.text.empty() || report.kind == native || report.kind == terminal) return {};
  return {std::move(entry)};
}

Input Provider::input_for(const std::string& prompt) const {
  return {bracketed(without_controls(prompt)) + "\r"};
}

Result<Answer> Provider::answer(const Block& block, const AgentAnswer& request) const {
  if (block.by == BlockedBy::dialog) return must_attach(block);
  return Answer{.prompt = request.text.value_or(request.allow == true ? "yes" : "no")};
}

const Provider* adapter_named(std::string_view name) {
  if (name == "claude") return &claude_adapter();
  if (name == "codex") return &codex_adapter();
  if (name == "gemini") return &gemini_adapter();
  if (name == "pi") return &pi_adapter();
  if (name == "opencode") return &opencode_adapter();
  if (name == "oneshot") return &oneshot_adapter();
  if (name == "interactive") return &interactive_adapter();
  return nullptr;
}

std::vector<int> processes_of(const Stranger& agent) {
  std::vector<int> pids = os::descendants_of(agent.process.pid);
  std::erase_if(pids, [&](int pid) { return getpgid(pid) != agent.process.pid; });
  pids.insert(pids.begin(), agent.process.pid);
  return pids;
}

void add_arguments(Strings& argv, const Strings& more) { argv.insert(argv.end(), more.begin(), more.end()); }

void add_option(Strings& argv, const std::string& name, const std::optional<std::string>& value) {
  if (value) argv.push_back(name + "=" + *value);
}

std::string hook_command(std::string_view option) {
  return std::string(
      trim(shell_quote(os::tool_path("orcr-hook").string()) + " native " + std::string(option)));
}

std::string text_of(wire::Node content) {
  Strings texts;
  for (const wire::Node block : content.items()) {
    if (block["text"].is_text()) texts.push_back(block["text"].string());
  }
  return content.is_text() ? content.string() : join(texts, "\n");
}

std::string describe_tool(std::string_view name, wire::Node input) {
  const std::string what =
      input["command"].is_text() ? input["command"].string() : wire::to_json(input.raw());
  return std::string(name) + ": " + std::string(head_of(what, 2000));
}

Result<Answer> answer_by_keys(const Block& block, const AgentAnswer& request, std::string allow_keys) {
  if (block.by == BlockedBy::dialog) return must_attach(block);
  if (block.by == BlockedBy::permission && request.allow == true)
    return Answer{.keys = std::move(allow_keys)};
  return Answer{
      .keys = "\x1b",
      .prompt = request.text.value_or(request.allow == true ? "yes" : "That was denied. Go on without it.")};
}

Error must_attach(const Block& block) {
  return state_conflict(
      "dialog_open",
      "orcr cannot answer this; do so with: orcr agent attach --takeover. It reads: " + block.detail);
}

}  // namespace orcr::agents
