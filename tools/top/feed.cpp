#include "tools/top/feed.h"

#include <algorithm>

namespace orcr::top {
namespace {

constexpr int64_t kEventsLookedBack = 2000;
constexpr size_t kLogLinesKept = 200;
constexpr int kReadyTasksShown = 3;
constexpr Duration kLeastPause = millis(100);
constexpr Duration kLongestPause = seconds(5);
// No event tells of a pane's output.
constexpr Duration kScreenInterval = seconds(1);

}  // namespace

Feed::Feed(Link& link, World& world, AgentLs agents)
    : link_(link), world_(world), agents_(std::move(agents)) {}

int64_t Feed::tend(const Subject& subject) {
  const int64_t time = awake_ms();
  if (listen_at_ && time >= *listen_at_) listen();
  if (!fetching_ && (subject != fetched_ || time >= fetch_at_.value_or(INT64_MAX))) fetch(subject);
  return std::min(listen_at_.value_or(INT64_MAX), fetching_ ? INT64_MAX : fetch_at_.value_or(INT64_MAX));
}

// Without a cursor it reads the head, and then the state, so that nothing falls between them.
void Feed::listen() {
  listen_at_.reset();
  link_.ask(JournalRead{.since = cursor_, .wait = cursor_.has_value()},
            [this](const Result<JournalPage>& page) {
              if (!page) {
                cursor_.reset();
                listen_at_ = awake_ms() + kLeastPause.ms;
              } else if (cursor_) {
                reload(take(*page));
              } else {
                cursor_ = std::max<int64_t>(0, page->head - (world_.loaded ? 0 : kEventsLookedBack));
                reload({});
              }
            });
}

Feed::Stale Feed::take(const JournalPage& page) {
  cursor_ = page.cursor;
  Stale stale{.agents = false, .loops = false, .swarm = !world_.swarm.swarms.empty()};
  for (const JournalEntry& entry : page.entries) {
    if (entry.kind.starts_with("agent.") || entry.kind.starts_with("queue.")) {
      stale.agents = true;
    } else if (entry.kind.starts_with("loop")) {
      stale.loops = true;
    } else if (auto line = swarm_tool::log_line_of(entry);
               world_.project && line.project == world_.project->id) {
      stale.swarm = true;
      if (!line.message.empty()) world_.log.push_back(std::move(line));
      if (world_.log.size() > kLogLinesKept) world_.log.pop_front();
    }
  }
  return stale;
}

template <Request R, class Keep>
void Feed::load(const R& request, Keep keep) {
  ++loading_;
  link_.ask(request, [this, keep](Result<typename R::Response> response) {
    if (response) {
      keep(std::move(*response));
    } else {
      world_.trouble = response.error().message;
    }
    if (--loading_ == 0) publish();
  });
}

void Feed::publish() {
  if (arrived_.agents) world_.agents = std::move(*arrived_.agents);
  if (arrived_.loops) world_.loops = std::move(*arrived_.loops);
  if (arrived_.swarm) {
    world_.swarm = std::move(*arrived_.swarm);
    world_.swarm_at = now();
  }
  arrived_ = {};
  news_ = world_.loaded = true;
  // A millisecond for each row bounds our own share of a core, and the time taken bounds the server's.
  const int64_t pause =
      std::max(std::ssize(world_.agents) + std::ssize(world_.loops), 5 * (awake_ms() - loading_since_));
  listen_at_ = awake_ms() + std::clamp(pause, kLeastPause.ms, kLongestPause.ms);
}

void Feed::reload(Stale stale) {
  loading_since_ = awake_ms();
  // What failed is not known, so everything is tried again.
  if (!std::exchange(world_.trouble, {}).empty()) stale = {};
  if (stale.agents) load(agents_, [this](AgentList list) { arrived_.agents = std::move(list.agents); });
  if (stale.loops) load(LoopLs{}, [this](LoopList list) { arrived_.loops = std::move(list.loops); });
  if (stale.swarm && world_.project) reload_swarm(*world_.project);
  if (loading_ == 0) listen_at_ = awake_ms() + kLeastPause.ms;
  if (stale.agents && !fetched_.agent.empty() && !fetch_at_) fetch_at_ = awake_ms() + kLeastPause.ms;
}

void Feed::reload_swarm(const Project& project) {
  load(SwarmStatus{project}, [this, project](SwarmReport report) {
    const auto& runs = arrived_.swarm.emplace(std::move(report)).swarms;
    const TaskScope scope = runs.size() == 1 && !runs.front().task ? runs.front().scope : TaskScope{};
    load(TaskCount{project, scope}, [this](TaskCounts counts) { world_.backlog = counts; });
    load(TaskCandidates{project, scope, kReadyTasksShown},
         [this](Candidates next) { world_.ready = std::move(next.tasks); });
  });
}

void Feed::fetch(const Subject& subject) {
  fetched_ = subject;
  fetch_at_.reset();
  if (subject.id().empty()) return;
  fetching_ = true;
  const auto keep = [this, subject](std::string text) {
    fetching_ = false;
    world_.detail_id = subject.id();
    world_.detail = std::move(text);
    if (subject.moving) fetch_at_ = awake_ms() + kScreenInterval.ms;
  };
  if (subject.agent.empty()) {
    link_.ask(RepoDiff{world_.project.value_or(Project{}), subject.held_task},
              [keep](const Result<Patch>& patch) { keep(patch ? patch->diff : patch.error().message); });
  } else {
    link_.ask(AgentScreen{subject.agent},
              [keep](const Result<AgentScreenText>& screen) { keep(screen ? screen->text : ""); });
  }
}

}  // namespace orcr::top
