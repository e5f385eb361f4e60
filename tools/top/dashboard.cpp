#include "tools/top/dashboard.h"

#include "tools/top/layout.h"
#include "tools/top/panel.h"

namespace orcr::top {
namespace {

constexpr Duration kClockTick = seconds(1);  // For the ages.
constexpr Duration kNoticeTime = seconds(3);

}  // namespace

Dashboard::Dashboard(const Home& home, Terminal& terminal, std::optional<Project> project, AgentLs agents,
                     View view)
    : terminal_(terminal),
      world_{.project = std::move(project)},
      view_(std::move(view)),
      link_(home),
      feed_(link_, world_, std::move(agents)) {}

void Dashboard::leave_after(const std::string& run) {
  link_.ask(SwarmWait{run}, [this](const Result<RunSummary>&) { over_ = true; });
}

void Dashboard::run() {
  while (!over_ && terminal_.take_signals()) {
    if (feed_.has_news()) refresh_rows();
    while (const auto pressed = over_ ? std::nullopt : terminal_.next_key()) {
      const bool only_types = view_.prompt && view_.prompt->kind != Prompt::Kind::filter;
      perform(press(*pressed, world_, rows_, view_));
      if (!only_types) refresh_rows();
    }
    if (over_) return;
    world_.online = link_.online();
    if (awake_ms() >= notice_until_) view_.notice = {};
    terminal_.draw(compose(world_, rows_, view_, Terminal::size(), now()));
    const int64_t due = feed_.tend(subject_of(selected(rows_, view_)));
    link_.wait(std::min(kClockTick.ms, due - awake_ms()), terminal_.descriptor());
  }
}

void Dashboard::refresh_rows() {
  rows_ = rows_of(world_, view_);
  settle(world_, rows_, view_);
}

// An error stays until the next key.
void Dashboard::say(std::string text, Tone tone) {
  view_.notice = {std::move(text), tone};
  notice_until_ = tone == Tone::good ? awake_ms() + kNoticeTime.ms : INT64_MAX;
}

void Dashboard::perform(const Deed& deed) {
  if (std::holds_alternative<Quit>(deed)) over_ = true;
  if (const auto* wish = std::get_if<Attach>(&deed)) attach(*wish);
  if (const auto* order = std::get_if<Order>(&deed)) {
    say("…", Tone::faint);
    link_.send(order->method, order->body, [this, done = order->done](const Result<std::string_view>& reply) {
      reply ? say(done, Tone::good) : say(reply.error().message, Tone::bad);
    });
  }
}

void Dashboard::attach(const Attach& wish) {
  terminal_.leave();
  const auto run_viewer = [&]() -> Result<wire::Document> {
    Strings argv{os::tool_path("orcr-agent"), "attach", "--json", wish.uuid};
    if (wish.takeover) argv.emplace_back("--takeover");
    os::Pipe result = ORCR_TRY(os::make_pipe());
    const os::ProcessId viewer =
        ORCR_TRY(os::spawn({.argv = argv, .fds = {{0, 0}, {1, result.writer.get()}, {2, 2}}}));
    result.writer = {};
    const std::string envelope = os::read_all(result.reader.get()).value_or("");
    os::reap(viewer);
    return wire::Document::from_json(envelope.empty() ? "{}" : envelope);
  };
  const auto envelope = run_viewer();
  say(envelope ? (*envelope)["error"]["message"].string() : envelope.error().message, Tone::bad);
}

}  // namespace orcr::top
