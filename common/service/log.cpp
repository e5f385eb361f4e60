#include "common/service/log.h"

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

namespace orcr::log {
namespace {

struct LogRecord {
  std::string ts;
  std::string level;
  std::string service;
  std::string msg;
  ORCR_FIELDS(LogRecord, ts, level, service, msg);
};

// spdlog's own rotating sink cannot share its file with other processes.
class SharedFileSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  SharedFileSink(Path file, LogLimits limits) : file_(std::move(file)), limits_(limits) {}

 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const auto text = [](spdlog::string_view_t view) {
      return std::string(head_of({view.data(), view.size()}, 8192));
    };
    const LogRecord record{to_rfc3339(now()), text(spdlog::level::to_string_view(message.level)),
                           text(message.logger_name), text(message.payload)};
    std::ignore =
        os::append_rotating(file_, wire::to_json(record) + "\n", limits_.max_bytes, limits_.max_files);
  }
  void flush_() override {}

 private:
  Path file_;
  LogLimits limits_;
};

std::optional<spdlog::logger>& logger() {
  static std::optional<spdlog::logger> instance;
  return instance;
}

}  // namespace

void open(const Home& home, std::string_view service, LogLimits limits) {
  logger().emplace(std::string(service), std::make_shared<SharedFileSink>(home.log_file(), limits));
}

void write(Level level, std::string_view message) {
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  if (auto& opened = logger())
    opened->log(kLevels.at(static_cast<size_t>(level)), spdlog::string_view_t(message));
}

void if_failed(const Status& status, std::string_view doing) {
  if (!status) warning("{}: {}", doing, status.error().message);
}

}  // namespace orcr::log
