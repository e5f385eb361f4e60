#include "services/agents/providers/codex_rollouts.h"

#include <sys/stat.h>

namespace orcr::agents {
namespace {

// Subagents have rollouts too.
bool is_main_rollout(const Path& file) {
  if (!file.filename().string().starts_with("rollout-")) return false;
  const std::string head = os::read_lines(file, 0, os::size_of(file), 1);
  const auto first = wire::Document::from_json(head.substr(0, head.find('\n')));
  return first && (*first)["payload"]["source"].is_text();
}

void follow_rollout(Session& session, const Path& file) {
  constexpr size_t kIdLength = 36;
  session.follow(tail_of(file.stem().string(), kIdLength), file.string());
  session.awaited.reset();
}

// Their names sort by age.
Path newest_open_rollout(const Stranger& agent, const Session& session) {
  Path newest;
  for (const int pid : processes_of(agent)) {
    for (const Path& file : os::open_files_of(pid)) {
      if (file > newest && (file == session.transcript || is_main_rollout(file))) newest = file;
    }
  }
  return newest;
}

// They are kept by year, month and day.
void add_rollouts_changed(const Path& folder, int depth, Timestamp since, std::vector<Path>& files) {
  for (const Path& entry : os::entries_of(folder)) {
    if (depth < 3) {
      add_rollouts_changed(entry, depth + 1, since, files);
    } else if (struct stat info{}; stat(entry.c_str(), &info) == 0 && info.st_mtime + 1 >= since / 1000) {
      if (is_main_rollout(entry)) files.push_back(entry);
    }
  }
}

// The offset at which the turn that took this prompt begins.
std::optional<int64_t> find_turn(const Provider& codex, const Path& file, const AwaitedPrompt& prompt) {
  constexpr int64_t kWindow = 4 * kMaxPromptBytes;
  const int64_t start = std::max<int64_t>(0, os::size_of(file) - kWindow);
  const std::string tail = os::read_range(file, start, kWindow).value_or("");
  std::optional<int64_t> turn;
  for (const std::string_view line : lines_of(tail)) {
    if (contains(line.substr(0, 200), R"("task_started")")) turn = start + (line.data() - tail.data());
    if (!contains(line, R"("UserMessage")")) continue;
    for (const LogEntry& entry : codex.entries(wire::Document::from_json(line).value_or(wire::Document()))) {
      if (entry.role == "user" && entry.timestamp >= to_rfc3339(prompt.since) && prompt.is(entry.text))
        return turn;
    }
  }
  return std::nullopt;
}

}  // namespace

void locate_rollout(const Provider& codex, const Stranger& agent, Session& session) {
  if (const Path own = newest_open_rollout(agent, session); !own.empty()) return follow_rollout(session, own);
  if (!session.awaited || !session.awaited->is_fresh()) return;
  const AwaitedPrompt prompt = *session.awaited;

  Environment env = os::environment_of(agent.process.pid);
  const Path home = env["CODEX_HOME"].empty() ? env["HOME"] + "/.codex" : env["CODEX_HOME"];
  std::vector<Path> files;
  add_rollouts_changed(home / "sessions", 0, prompt.since, files);
  for (const Path& file : files) {
    const auto turn = find_turn(codex, file, prompt);
    if (!turn) continue;
    const bool is_new = file != session.transcript;
    follow_rollout(session, file);
    if (is_new) session.transcript_read = *turn;  // An earlier turn must not answer for this one.
    return;
  }
}

}  // namespace orcr::agents
