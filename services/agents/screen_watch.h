// Looks at an agent's screen while it starts, since no signal tells of a start-up dialog.
#pragma once

#include "common/service/service.h"
#include "services/agents/records.h"

namespace orcr::agents {

class ScreenWatch {
 public:
  ScreenWatch(Service& service, const Record& record, std::function<void(const Signal&)> signal,
              std::function<void(const std::string&)> type)
      : service_(service), record_(record), signal_(std::move(signal)), type_(std::move(type)) {}

  // After each change. It also puts the screen's text to any later dialog that came without words.
  void update();

 private:
  void look_after(Duration delay);
  void on_screen(const std::string& screen);

  Service& service_;
  const Record& record_;
  std::function<void(const Signal&)> signal_;
  std::function<void(const std::string& keys)> type_;
  Watch next_;
  std::string answered_screen_;
};

}  // namespace orcr::agents
