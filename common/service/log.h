// The server log: one JSON record a line, shared by every service. It says what changed, never heartbeats,
// and never holds a prompt or an environment.
#pragma once

#include <fmt/format.h>

#include "common/config/config.h"

namespace orcr::log {

enum class Level : uint8_t { info, warning, error };

void open(const Home& home, std::string_view service, LogLimits limits);
void write(Level level, std::string_view message);

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

// For a failure that no caller is there to hear of.
void if_failed(const Status& status, std::string_view doing);

}  // namespace orcr::log
