// Serves the requests of one lane one after another, and different lanes side by side.
#pragma once

#include <any>
#include <deque>

#include "common/protocol/repo.h"
#include "common/service/reply.h"

namespace orcr::repo {

template <class T>
using Then = std::function<void(Result<T>)>;

inline std::string lane_of(const Site& site) { return site.project.id + "/" + site.task; }

class Lanes {
 public:
  // work(Then<T>) begins when the lane is free, and frees it by answering.
  template <class T, class Work>
  void run(const std::string& lane, const std::string& id, Then<T> answer, Work work) {
    std::deque<Turn>& turns = lanes_[lane];
    for (Turn& turn : turns) {
      // Its caller has restarted: the work goes on, and the answer takes the new way.
      auto* earlier = std::any_cast<Then<T>>(&turn.answer);
      if (turn.id == id && earlier != nullptr) return earlier->swap(answer);
    }
    turns.push_back({id, std::move(answer), [this, lane, work = std::move(work)] {
                       work(Then<T>([this, lane](Result<T> result) {
                         std::any_cast<Then<T>>(finish(lane))(std::move(result));
                       }));
                     }});
    if (turns.size() == 1) begin(turns.front());
  }

  template <class T, class Work>
  void run(const std::string& lane, const Reply<T>& reply, Work work) {
    run(lane, reply.id(), Then<T>(reply), std::move(work));
  }

  [[nodiscard]] bool has_waiting(const std::string& lane) const { return lanes_.at(lane).size() > 1; }

 private:
  struct Turn {
    std::string id;
    std::any answer;
    Action work;
  };

  static void begin(Turn& turn) { std::exchange(turn.work, {})(); }

  std::any finish(const std::string& lane) {
    std::deque<Turn>& turns = lanes_.at(lane);
    std::any answer = std::move(turns.front().answer);
    turns.pop_front();
    if (turns.empty()) {
      lanes_.erase(lane);
    } else {
      begin(turns.front());
    }
    return answer;
  }

  std::map<std::string, std::deque<Turn>> lanes_;
};

}  // namespace orcr::repo
