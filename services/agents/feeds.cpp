#include "services/agents/feeds.h"

#include <algorithm>

#include "services/agents/mirror.h"

namespace orcr::agents {
namespace {

constexpr size_t kMaxDetailBytes = size_t{64} << 10;  // It is in every list of agents.

void append_signals(Signals& signals, Signals more) { std::ranges::move(more, std::back_inserter(signals)); }

std::vector<int> pids_of(const Record& record) {
  if (record.stranger) return processes_of(*record.stranger);
  const auto job = os::Job(record.folder()).state();
  return job ? os::descendants_of(job->shim.pid) : std::vector<int>();
}

}  // namespace

Status Feeds::watch() {
  folder_ = ORCR_TRY(loop_.on_change(record_.folder(), [this](std::string_view name) {
    if (name == spool::kFile || name == os::Job::kStateFile) changed_();
  }));
  return {};
}

Signals Feeds::read() {
  Signals signals;
  backlog_ = {};
  if (const auto& stranger = record_.stranger) {
    record_.provider().locate(*stranger, record_.session);
    signals = signals_of_sighting(stranger->status, record_.turn, record_.session);
  }
  // A hook comes before what it leads to in the transcript, so that is read no further than it had got when
  // the spool was. A transcript that the spool has only just named gets a second round.
  for (std::optional<std::string> measured; measured != record_.session.transcript;) {
    follow_session();
    measured = record_.session.transcript;
    const int64_t transcript_end = measured->empty() ? 0 : os::size_of(*measured);
    read_spool(signals);
    if (measured == record_.session.transcript && !backlog_) read_transcript(signals, transcript_end);
  }
  follow_session();
  count_subagents();
  if (const auto pulse = read_pulse()) signals.push_back({.kind = Signal::Kind::pulse, .pulse = *pulse});
  return signals;
}

// A long backlog is read a piece at a time, between other work.
std::string Feeds::next_lines(const Path& file, int64_t& offset, int64_t end) {
  constexpr int64_t kPiece = int64_t{1} << 20;
  const bool is_long = end - offset > kPiece;
  std::string lines = os::read_lines(file, offset, end, kPiece);
  offset += std::ssize(lines);
  if (!lines.empty()) record_.last_activity = awake_ms();
  if (is_long && !lines.empty() && offset < end) backlog_ = loop_.after(millis(0), changed_);
  return lines;
}

void Feeds::read_spool(Signals& signals) {
  const Path file = record_.folder() / spool::kFile;
  const std::string lines = next_lines(file, record_.spool_read, os::size_of(file));
  for (const std::string_view line : lines_of(lines)) {
    const auto report = wire::from_json<spool::Report>(line);
    if (!report || report->kind == spool::Kind::prompt) continue;
    for (Signal& signal : record_.provider().read_report(*report, record_.session)) {
      if (signal.block) {
        signal.block->since = report->ts;
        signal.block->detail.resize(head_of(signal.block->detail, kMaxDetailBytes).size());
      }
      signals.push_back(std::move(signal));
    }
  }
}

void Feeds::read_transcript(Signals& signals, int64_t end) {
  Session& session = record_.session;
  const std::string lines = next_lines(session.transcript, session.transcript_read, end);
  for (const std::string_view line : lines_of(lines)) {
    if (record_.stranger) append_signals(signals, record_.provider().read_without_hooks(line, session));
    append_signals(signals, record_.provider().read_transcript(line, session));
  }
}

// Their folder is not watched: each tool that they use is a hook, and their end wakes the agent.
void Feeds::count_subagents() {
  Session& session = record_.session;
  if (!record_.provider().traits().keeps_subagents_apart || session.transcript.empty()) return;
  for (const Path& file : os::entries_of(Path(session.transcript).replace_extension() / "subagents")) {
    if (file.extension() != ".jsonl") continue;
    SubagentTranscript& own = session.subagents[file.filename()];
    Session tally{.tokens = session.tokens, .counted_key = own.counted_key, .counted = own.counted};
    const std::string lines = next_lines(file, own.read, os::size_of(file));
    for (const std::string_view line : lines_of(lines)) record_.provider().read_transcript(line, tally);
    session.tokens = tally.tokens;
    own = {own.read, tally.counted_key, tally.counted};
  }
}

// Neither file need exist yet, so it is their folders that are watched.
void Feeds::follow_session() {
  const auto watch_folder = [this](const Path& folder, std::function<bool(std::string_view)> matters) {
    std::ignore = os::make_directories(folder);
    return loop_
        .on_change(folder,
                   [this, matters = std::move(matters)](std::string_view name) {
                     if (matters(name)) changed_();
                   })
        .value_or(Watch());
  };
  const Session& session = record_.session;
  if (session.transcript != followed_transcript_) {
    const Path file = followed_transcript_ = session.transcript;
    transcript_ =
        watch_folder(file.parent_path(),
                     [name = file.filename().string()](std::string_view changed) { return changed == name; });
  }
  if (!pulse_ && !session.pulse_folder.empty()) {
    pulse_ = watch_folder(session.pulse_folder, [this](std::string_view changed) {
      return pulse_file_.empty() || changed == pulse_file_;
    });
  }
}

std::optional<Pulse> Feeds::read_pulse() {
  if (record_.session.pulse_folder.empty()) return std::nullopt;
  const Path folder = record_.session.pulse_folder;
  const auto parse = [&](const std::string& name) {
    return wire::Document::from_json(os::read_file(folder / name).value_or("")).value_or(wire::Document());
  };
  if (pulse_file_.empty()) {
    // The provider may run beneath a launcher, and a killed one may have left a file under the same pid.
    for (const int pid : pids_of(record_)) {
      const std::string name = std::to_string(pid) + ".json";
      if (parse(name)["sessionId"].text() == record_.session.id) pulse_file_ = name;
    }
  }
  if (pulse_file_.empty()) return std::nullopt;

  // It is rewritten in place, so it may be empty just now; another change then follows.
  const wire::Document pulse = parse(pulse_file_);
  const std::string_view status = pulse["status"].text();
  if (status.empty()) return std::nullopt;
  return status == "shell" ? Pulse::idle : enum_named<Pulse>(status).value_or(Pulse::unknown);
}

}  // namespace orcr::agents
