#include "services/agents/screen_watch.h"

#include <algorithm>

#include "common/protocol/terminal.h"

namespace orcr::agents {
namespace {

std::string without_blank_lines(std::string_view screen) {
  Strings lines;
  for (const std::string_view line : lines_of(screen)) {
    if (!trim(replace_all(std::string(line), "─", "")).empty()) lines.emplace_back(trim(line));
  }
  return std::string(tail_of(join(lines, "\n"), 2000));
}

}  // namespace

void ScreenWatch::update() {
  const auto& block = record_.turn.block;
  const bool lacks_words = block && block->by == BlockedBy::dialog && block->detail.empty();
  const bool is_starting = !record_.turn.ready && !record_.turn.launched && !block;
  if (record_.terminal_id.empty() || record_.is_gone() || !(lacks_words || is_starting)) {
    next_ = {};
    return;
  }
  if (next_) return;
  const int64_t waited = awake_ms() - record_.status_since;
  const int64_t left = service_.config().timings.max_starting.ms - waited;
  if (lacks_words) return look_after(millis(0));
  look_after(millis(
      record_.provider().dialogs().empty() ? left : std::min(left, std::max<int64_t>(150, waited / 4))));
}

void ScreenWatch::look_after(Duration delay) {
  next_ = service_.loop().after(delay, [this] {
    const auto seen = [this](const Result<PaneText>& screen) {
      if (!screen) return;  // The pane has gone, which the shim reports.
      next_ = {};
      on_screen(screen->text);
      update();
    };
    next_ = service_.ask(TerminalRead{record_.terminal_id}, seen,
                         {.service = record_.agent.terminal.value_or("")});
  });
}

void ScreenWatch::on_screen(const std::string& screen) {
  const auto block = [&](BlockedKind kind, std::string_view advice) {
    const std::string detail = fmt::format("{}\n({})", without_blank_lines(screen), advice);
    signal_({.kind = Signal::Kind::blocked,
             .block = Block{.kind = kind, .by = BlockedBy::dialog, .detail = detail, .since = now()}});
  };
  if (record_.turn.block)
    return block(BlockedKind::unknown,
                 "answer it in its pane; if auto mode cannot check actions, use --permissions listed");

  const bool is_late = awake_ms() - record_.status_since >= service_.config().timings.max_starting.ms;
  if (const std::string keys = record_.trust && !is_late ? record_.provider().trust_keys(screen) : "";
      !keys.empty()) {
    // Each look gets one key, and the same screen no second one until it has had time to change.
    if (std::exchange(answered_screen_, screen) != screen) return type_(keys);
    answered_screen_.clear();
    return;
  }
  for (const Dialog& dialog : record_.provider().dialogs()) {
    if (contains(screen, dialog.words)) return block(dialog.kind, dialog.remedy);
  }
  if (is_late)
    block(BlockedKind::unknown, "it has not reported that it is ready within timings.max_starting");
}

}  // namespace orcr::agents
