// The real pipeline, scheduler and merge queue, in a made-up world where everything can go wrong in any
// order.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "common/wire/node.h"
#include "services/dispatcher/pipeline.h"
#include "services/dispatcher/schedule.h"
#include "services/repo/merge_queue.h"

namespace orcr::dispatch {
namespace {

namespace queue = repo::queue;

// A change is two letters: its task, and what it is like. A commit is the changes that it holds.
constexpr char kSound = '.';
constexpr char kBroken = '!';
constexpr char kClashing = 'x';  // Two of these fail together.

bool is_green(const std::string& tree) {
  return std::ranges::count(tree, kBroken) == 0 && std::ranges::count(tree, kClashing) < 2;
}

class World {
 public:
  explicit World(unsigned seed) : random_(seed), workers_(1 + below(3)) {
    config_.gate = {"gate"};
    config_.approve = chance(15) ? Approval::human : Approval::auto_;
    config_.tdd = chance(30);
    if (chance(70)) crew_.reviewer = "reviewer";
    for (char id = 'A', last = static_cast<char>('B' + below(3)); id <= last; ++id) {
      Task& task = tasks_[{id}].task = {.id = {id}};
      if (chance(25)) task.areas = {"shared"};
      if (id > 'A' && chance(25)) task.depends_on = {"A"};
    }
  }

  void run() {
    for (int turns = 0; schedule(), !pending_.empty(); ++turns) {
      ASSERT_LT(turns, 20'000) << "the run does not end";
      std::swap(pending_[below(static_cast<int>(pending_.size()))], pending_.back());
      const auto next = std::move(pending_.back());
      pending_.pop_back();
      next();
      if (mishaps_ > 0 && chance(3)) mishap();
      ASSERT_TRUE(is_green(tip_)) << tip_;
    }
    EXPECT_TRUE(works_.empty());
    EXPECT_TRUE(agents_.empty());
    for (const auto& [id, stored] : tasks_) {
      EXPECT_NE(stored.task.status, TaskStatus::in_progress);
      EXPECT_EQ(std::ranges::count(tip_, id[0]), stored.task.status == TaskStatus::closed ? 1 : 0)
          << id << " in " << tip_;
      EXPECT_LE(stored.task.attempts, config_.attempts);
    }
  }

  [[nodiscard]] int landings() const { return static_cast<int>(tip_.size() / 2); }

 private:
  using Answer = std::function<void(const Input&)>;
  struct Stored {
    Task task;
    std::string token;
  };

  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  bool chance(int percent) { return below(100) < percent; }
  void later(std::function<void()> action) { pending_.push_back(std::move(action)); }

  // The dispatcher.

  void schedule() {
    if (!std::exchange(changed_, false)) return;
    Works works;
    for (const auto& [id, work] : works_) works.push_back(&work);
    for (const Work* work : grant_areas(works)) feed(work->task.id, input::Granted{});
    Slots slots = grant_slots(works, workers_, [](const Work&) { return true; });
    for (const Work* work : slots.granted) feed(work->task.id, input::Granted{});
    for (const auto& [id, stored] : tasks_) {
      const Task& task = stored.task;
      if (slots.room == 0 || task.status != TaskStatus::open || works_.contains(id)) continue;
      if (!task.depends_on.empty() && tasks_["A"].task.status != TaskStatus::closed) continue;
      if (!task.areas.empty() && !busy_areas(works).empty()) continue;
      --slots.room;
      works.push_back(&(works_[id] = {.id = std::to_string(++serial_), .task = task}));
      request(*works.back());
    }
    EXPECT_LE(std::ranges::count_if(
                  works, [](const Work* work) { return work->holds_areas() && !work->task.areas.empty(); }),
              1);
  }

  void feed(const std::string& task, const Input& input) {
    const std::string id(task.begin(), task.end());  // The work that holds it may go.
    if (!works_.contains(id)) return;
    Work& work = works_[id];
    const int64_t before = work.step;
    step(work, input, {config_, crew_, ++serial_});
    changed_ = true;
    if (work.stage == Stage::done) {
      works_.erase(id);
    } else if (work.step != before) {
      request(work);
    }
  }

  // Requests arrive in order. Answers take their time, and only one to the latest request is heard.
  void request(const Work& work) {
    const Answer answer = [this, id = work.task.id,
                           number = asked_[work.task.id] = ++serial_](const Input& input) {
      later([this, id, number, input] {
        if (asked_[id] == number) feed(id, input);
      });
    };
    if (work.wake_at) return answer(Done{});
    if (!work.doomed.empty()) {
      for (const std::string& uuid : work.doomed) agents_.erase(uuid);
      return answer(Done{});
    }
    if (work.reporting)
      return answer(once(fmt::format("{}/report/{}", work.id, work.reports),
                         [&] { return report(work, *work.reporting, {}); }));
    serve(work, answer);
  }

  template <class Write>
  Input once(const std::string& id, Write write) {
    if (!replies_.contains(id)) replies_.emplace(id, write());
    return replies_.at(id);
  }

  void serve(const Work& work, const Answer& answer) {
    const auto write = [&](auto effect) { answer(once(fmt::format("{}/{}", work.id, work.step), effect)); };
    using enum Stage;
    if (work.is_in({prepare, collect, gate, send}) && chance(2)) return answer(server_error("io", "a fault"));
    switch (work.stage) {
      case claim: return write([&] { return claim_task(work); });
      case prepare:
        EXPECT_TRUE(work.task.depends_on.empty() || contains(tip_, "A"));
        return answer(Workspace{
            .path = "worktree", .conflicts = Strings(chance(10) ? 1 : 0), .landed = landed(work.task.id)});
      case launch: return write([&] { return launch_agent(work); });
      case turn: return answer(take_turn(work));
      case collect: return answer(made_change(work));
      case red: return answer(CheckResult{.passed = chance(15)});
      case gate: return answer(CheckResult{.passed = chance(85)});
      case base: return answer(CheckResult{.passed = chance(75)});
      case land: return join(work, answer);
      case park:
      case save:
      case cleanup: return release(work, answer);
      case close: return write([&] { return report(work, work.unreported, TaskStatus::closed); });
      case give_back:
        return write([&] {
          return report(work, work.unreported,
                        work.ending->outcome == Outcome::set_aside ? TaskStatus::blocked : TaskStatus::open);
        });
      case held: return answer(input::Decided{chance(20) ? std::optional("no") : std::nullopt});
      case asked: return answer(input::Stirred{});
      case hooks_changed: return answer(input::Resumed{});
      case areas:
      case slot: return;
      default: return answer(Done{});
    }
  }

  void mishap() {
    --mishaps_;
    const std::string id{static_cast<char>('A' + below(static_cast<int>(tasks_.size())))};
    switch (below(6)) {
      case 0:  // The dispatcher restarts.
        for (auto& [key, work] : works_) request(work = wire::unpack<Work>(wire::pack(work).bytes).value());
        return;
      case 1: return restart_repo();
      case 2:
        return feed(id, input::Stop{{chance(50) ? Outcome::set_aside : Outcome::interrupted, "a person"}});
      case 3:  // A person requeues it, and the dispatcher hears of that later.
        if (tasks_[id].task.status != TaskStatus::in_progress) return;
        tasks_[id].task.status = TaskStatus::open;
        return later([this, id, token = std::exchange(tasks_[id].token, {})] {
          if (works_.contains(id) && works_[id].token == token) feed(id, input::Stop{{}, true});
        });
      case 4: tip_ += "u."; return;
      default:
        if (!works_.contains(id) || !works_[id].has_idle_worker()) return;
        agents_.erase(works_[id].worker->uuid);
        return feed(id, input::Evicted{});
    }
  }

  // The task store.

  Input claim_task(const Work& work) {
    Stored& stored = tasks_[work.task.id];
    if (stored.task.status != TaskStatus::open) return state_conflict("not_ready", "");
    stored.task.status = TaskStatus::in_progress;
    stored.token = std::to_string(++serial_);
    return Claim{{}, stored.task, stored.token};
  }

  Input report(const Work& work, const Progress& progress, std::optional<TaskStatus> status) {
    Stored& stored = tasks_[work.task.id];
    if (work.token.empty() && status && status != TaskStatus::closed) return Done{};
    if (work.token.empty() ? !status : work.token != stored.token) return state_conflict("stale_claim", "");
    EXPECT_TRUE(status != TaskStatus::closed || contains(tip_, work.task.id))
        << "closed without having landed";
    stored.task.attempts += progress.spend_attempt ? 1 : 0;
    stored.task.status = status.value_or(stored.task.status);
    if (status) stored.token.clear();
    return Done{};
  }

  // Agents.

  Input launch_agent(const Work& work) {
    const std::string post = work.task.id + (work.errand == Errand::review ? " reviewer" : " worker");
    for (const auto& [uuid, other] : agents_) EXPECT_NE(other, post) << "two at once";
    const std::string uuid = std::to_string(++serial_);
    agents_[uuid] = post;
    return Agent{.uuid = uuid};
  }

  Input take_turn(const Work& work) {
    Agent agent{.uuid = work.hand()->uuid, .status = AgentStatus::idle};
    const int luck = below(100);
    if (luck < 3) return input::Stalled{};
    if (luck < 7 && work.errand == Errand::implement) {
      later([this, id = work.task.id, uuid = agent.uuid] { feed(id, input::Usage{uuid, {}, 90}); });
    } else if (luck < 11 || !agents_.contains(agent.uuid)) {
      agents_.erase(agent.uuid);
      agent.status = AgentStatus::ended;
    } else if (luck < 21) {
      agent.status = AgentStatus::blocked;
      agent.blocked_kind = static_cast<BlockedKind>(below(4));
      agent.blocked_by = static_cast<BlockedBy>(below(5));
    }
    return input::TurnEnded{agent, chance(80)   ? "VERDICT: APPROVED"
                                   : chance(50) ? "VERDICT: REJECTED"
                                                : "hm"};
  }

  // The repo service.

  Change made_change(const Work& work) {
    const char kind = chance(10) ? kBroken : chance(25) ? kClashing : kSound;
    return {.head = work.task.id + kind, .files = chance(3) ? 0 : 1, .earlier = {"test"}};
  }

  std::optional<std::string> landed(const std::string& id) {
    for (const std::string& commit : records_[id]) {
      if (tip_.starts_with(commit)) return commit;
    }
    return std::nullopt;
  }

  void join(const Work& work, const Answer& answer) {
    const bool known = landing_.contains(work.task.id);
    landing_[work.task.id] = {work.change.head, answer};
    if (!known) drive(queue::Joined{work.task.id});
  }

  void release(const Work& work, const Answer& answer) {
    const std::string id = work.task.id;
    if (!landing_.contains(id)) return answer(Released{landed(id)});
    releasing_[id] = answer;
    drive(queue::Left{id});
  }

  void restart_repo() {
    ++repo_life_;
    queue_ = {};
    for (const auto& [id, answer] : std::exchange(releasing_, {})) {
      landing_.erase(id);
      answer(Released{landed(id)});
    }
    for (const auto& [id, waiter] : std::map(landing_)) drive(queue::Joined{id});
  }

  void drive(const queue::Event& event) {
    for (const queue::Effect& effect : queue_.step(event, chance(50)))
      std::visit([this](const auto& each) { perform(each); }, effect);
  }

  void in_this_life(std::function<void()> action) {
    later([this, life = repo_life_, action = std::move(action)] {
      if (life == repo_life_) action();
    });
  }

  void perform(const queue::Stack& stack) {
    queue::Stacked stacked{stack.epoch, stack.onto.value_or(tip_), {}};
    std::string top = stacked.onto;
    for (const std::string& id : stack.tasks) {
      queue::Placement& placement = stacked.placements.emplace_back(queue::Placement{id});
      if (const auto commit = landed(id)) {
        placement.answer = {LandingOutcome::landed, *commit};
      } else if (chance(10)) {
        placement.answer = {chance(80) ? LandingOutcome::conflict : LandingOutcome::hooks_changed};
      } else if (top == tip_ || chance(90)) {
        placement.commit = top += landing_[id].first;
      }
    }
    in_this_life([this, stacked] { drive(stacked); });
  }

  void perform(const queue::Gate& gate) {
    in_this_life([this, gate] { drive(queue::Gated{gate.commit, is_green(gate.commit) && chance(90), ""}); });
  }

  void perform(const queue::Abort& /*abort*/) {}

  void perform(const queue::Move& move) {
    for (size_t index = 0; index < move.tasks.size(); ++index)
      records_[move.tasks[index]].push_back(move.commits[index]);
    in_this_life([this, move] {
      queue::Moved moved;
      if (chance(5)) moved.answers[move.tasks.front()] = {LandingOutcome::obstructed};
      moved.moved = moved.answers.empty() && tip_ == move.from;
      if (moved.moved) tip_ = move.commits.back();
      in_this_life([this, moved] { drive(moved); });
    });
  }

  void perform(const queue::Answer& answer) {
    landing_.extract(answer.task).mapped().second(answer.landing);
    if (const auto waiting = releasing_.extract(answer.task)) waiting.mapped()(Released{landed(answer.task)});
  }

  std::minstd_rand random_;
  int workers_;
  int mishaps_ = 6;
  int64_t serial_ = 0;
  std::vector<std::function<void()>> pending_;

  ProjectConfig config_;
  Crew crew_{"worker"};
  bool changed_ = true;
  std::map<std::string, Work> works_;
  std::map<std::string, int64_t> asked_;
  std::map<std::string, Input> replies_;
  std::map<std::string, Stored> tasks_;
  std::map<std::string, std::string> agents_;

  repo::MergeQueue queue_;
  int repo_life_ = 0;
  std::string tip_;
  std::map<std::string, Strings> records_;
  std::map<std::string, std::pair<std::string, Answer>> landing_;
  std::map<std::string, Answer> releasing_;
};

TEST(Simulation, TenThousandRunsKeepEveryPromise) {
  int landings = 0;
  for (unsigned seed = 1; seed <= 10'000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    World world(seed * 7919);
    world.run();
    landings += world.landings();
  }
  EXPECT_GT(landings, 10'000);
}

}  // namespace
}  // namespace orcr::dispatch
