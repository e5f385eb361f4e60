// What orcr must know of one kind of agent. An adapter keeps no state and touches no process.
#pragma once

#include "common/config/config.h"
#include "common/os/job.h"
#include "common/protocol/spool.h"
#include "common/protocol/terminal.h"
#include "common/wire/node.h"
#include "services/agents/providers/typing.h"
#include "services/agents/turn.h"

namespace orcr::agents {

// A prompt for an unmanaged agent, by which its transcript will be known.
struct AwaitedPrompt {
  std::string head;
  Timestamp since = 0;
  ORCR_FIELDS(AwaitedPrompt, head, since);

  static AwaitedPrompt of(std::string_view prompt);
  [[nodiscard]] bool is(std::string_view prompt) const { return of(prompt).head == head; }
  [[nodiscard]] bool is_fresh() const { return now() - since < seconds(30).ms; }
};

// How far one has been read, for its tokens alone.
struct SubagentTranscript {
  int64_t read = 0;
  std::string counted_key;
  Tokens counted;
  ORCR_FIELDS(SubagentTranscript, read, counted_key, counted);
};

// What an adapter has learned of the provider's conversation.
struct Session {
  std::string id;
  std::string transcript;  // Empty if the spool is all there is.
  int64_t transcript_read = 0;
  std::string transcript_turn;   // The turn that the transcript has reached,
  bool transcript_lags = false;  // and whether it has yet to show the end of the last one.
  std::string pulse_folder;      // Where the provider keeps PID.json.
  std::string note;              // From one signal to a later one.
  std::optional<Timestamp> resets_at;
  Tokens tokens;
  std::string counted_key;
  Tokens counted;
  int64_t context_window = 0;
  std::optional<int> context_percent;
  std::optional<AwaitedPrompt> awaited;
  std::map<std::string, SubagentTranscript> subagents;  // By file name.
  ORCR_FIELDS(Session, id, transcript, transcript_read, transcript_turn, transcript_lags, pulse_folder, note,
              resets_at, tokens, counted_key, counted, context_window, context_percent, awaited, subagents);

  void follow(std::string_view session_id, std::string_view transcript_path);
  // Adds a running total, of which the part already counted under the same key is left out.
  void count(std::string_view key, Tokens total);
  void set_context(int64_t used);
};

struct LaunchPlan {
  const AgentRun& request;
  const Agent& agent;
  Path folder;         // For any file that the adapter writes.
  os::JobLaunch& job;  // Comes with the program, the directory and the environment.
  Session& session;    // If it has an id, that conversation is resumed.
};

// How a prompt or an answer is put to the provider.
struct Input {
  std::string keys;
  std::optional<Duration> enter_after = {};  // Where Enter may not follow at once.
};

struct Answer {
  std::string keys = {};
  std::string to_hook = {};  // One line, for the hook that waits on the block's handle.
  std::optional<std::string> prompt = {};
};

// A start-up dialog, known by its words. Nothing else shows one.
struct Dialog {
  std::string_view words;
  BlockedKind kind;
  std::string_view remedy;
};

class Provider {
 public:
  struct Traits {
    bool typed = true;  // Prompts go through the terminal, and not in a file.
    bool takes_input_mid_turn = true;
    bool announces_tools = false;        // Its hook waits for the typing lock before each tool.
    bool keeps_transcript = false;       // If not, the spool stands in for one.
    bool keeps_subagents_apart = false;  // Beside X.jsonl, each has a transcript in X/subagents.
    bool resumable = false;
    bool found_by_prompt = false;  // locate() needs the session's `awaited`.
    std::string_view interrupt_keys = "\x1b";
  };

  Provider() = default;
  Provider(const Provider&) = delete;
  Provider& operator=(const Provider&) = delete;
  virtual ~Provider() = default;

  [[nodiscard]] virtual Traits traits() const = 0;

  // Completes the job. Returns whether it carries the first prompt; if not, that is delivered like any other.
  virtual Result<bool> plan(const LaunchPlan& plan) const = 0;

  // The defaults of the rest suit a provider that reports with orcr-hook's own words.
  virtual Signals read_report(const spool::Report& report, Session& session) const;
  virtual Signals read_transcript(std::string_view line, Session& session) const;
  // From a line of the transcript, or of the spool where there is none.
  [[nodiscard]] virtual std::vector<LogEntry> entries(wire::Node line) const;

  // An agent that orcr did not start has no hooks. These find its files, and read from a line of its
  // transcript what the hooks would have said.
  virtual void locate(const Stranger& /*agent*/, Session& /*session*/) const {}
  [[nodiscard]] virtual Signals read_without_hooks(std::string_view /*line*/,
                                                   const Session& /*session*/) const {
    return {};
  }

  [[nodiscard]] virtual Input input_for(const std::string& prompt) const;
  [[nodiscard]] virtual Result<Answer> answer(const Block& block, const AgentAnswer& request) const;

  [[nodiscard]] virtual std::span<const Dialog> dialogs() const { return {}; }
  // The keys that take the folder-trust dialog one step towards yes, if this screen shows it.
  [[nodiscard]] virtual std::string trust_keys(std::string_view /*screen*/) const { return {}; }
  [[nodiscard]] virtual bool may_open_dialogs(Permissions /*permissions*/) const { return false; }
};

// By the name of a built-in provider, or by "oneshot" or "interactive".
const Provider* adapter_named(std::string_view name);

const Provider& claude_adapter();
const Provider& codex_adapter();
const Provider& gemini_adapter();
const Provider& pi_adapter();
const Provider& opencode_adapter();
const Provider& oneshot_adapter();
const Provider& interactive_adapter();

// Shared by the adapters.

// The longest prompt that fits in one argument, with room to spare.
inline constexpr size_t kMaxArgumentBytes = 120'000;

void add_arguments(Strings& argv, const Strings& more);
void add_option(Strings& argv, const std::string& name, const std::optional<std::string>& value);
// Hooks by event, as Claude Code and Gemini CLI both declare them.
struct Hook {
  std::string command;
  std::optional<int> timeout;
  std::string type = "command";
  ORCR_FIELDS(Hook, command, timeout, type);
};
struct HookGroup {
  std::vector<Hook> hooks;
  ORCR_FIELDS(HookGroup, hooks);
};
using HookTable = std::map<std::string, std::vector<HookGroup>>;

// Those of its process group, as it may run under a launcher.
std::vector<int> processes_of(const Stranger& agent);

// The shell command of a provider's own hook.
std::string hook_command(std::string_view option = {});
// The text of a string, or of a list of blocks that each have `text`.
std::string text_of(wire::Node content);
// "Bash: make test"
std::string describe_tool(std::string_view name, wire::Node input);
Error must_attach(const Block& block);
// For a dialog that `allow_keys` approve. Any other answer closes it, which ends the turn, and goes as a
// prompt.
Result<Answer> answer_by_keys(const Block& block, const AgentAnswer& request, std::string allow_keys);

}  // namespace orcr::agents
