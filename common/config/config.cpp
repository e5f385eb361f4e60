#include "common/config/config.h"

#include <algorithm>

#include "common/config/settings_file.h"

namespace orcr {
namespace {

bool is_built_in(std::string_view provider) {
  return std::ranges::find(kBuiltInProviders, provider) != kBuiltInProviders.end();
}

std::optional<std::string> first_problem(const Config& config) {
  for (const auto& [name, cap] : config.concurrency) {
    if (cap < 1) return "concurrency." + name + " must be at least 1";
  }
  for (const auto& [name, provider] : config.providers) {
    if (!provider.kind && !is_built_in(name))
      return "providers." + name + ".kind must be oneshot or interactive";
    if (provider.command.empty())
      return "providers." + name + ".command must list a program and its arguments";
  }
  for (const auto& [name, service] : config.services) {
    if (service.command.empty()) return "services." + name + ".command must list a program and its arguments";
  }
  for (const auto& [name, integration] : config.integrations) {
    if (integration.shutdown_grace_ms < 1)
      return "integrations." + name + ".shutdown_grace_ms must be at least 1";
  }
  if (config.logs.max_bytes < 1 || config.logs.max_files < 1)
    return "logs.max_bytes and logs.max_files must be at least 1";
  return std::nullopt;
}

Path published_file(const Home& home) { return home.run() / "config.msgpack"; }

}  // namespace

int Config::max_agents_of(const std::string& provider) const {
  const auto cap = concurrency.find(provider);
  return cap == concurrency.end() ? max_agents() : std::min(cap->second, max_agents());
}

std::string chosen_terminal(const Config& config) {
  return config.terminal == TerminalChoice::herdr ? "herdr" : "tmux";
}

Result<CheckedConfig> read_config(const Home& home) {
  CheckedConfig checked;
  checked.warnings = ORCR_TRY(read_settings(home.config_file(), checked.config));
  if (const auto problem = first_problem(checked.config))
    return invalid_settings(home.config_file(), *problem);
  for (const auto& [name, cap] : checked.config.concurrency) {
    if (name != "max" && !is_built_in(name) && !checked.config.providers.contains(name)) {
      checked.warnings.push_back(home.config_file().string() + ": concurrency." + name +
                                 " names no provider; the overall cap is max");
    }
  }
  if (const auto session = os::variable("ORCR_HERDR_SESSION")) checked.config.herdr.session = *session;
  return checked;
}

Status publish_config(const Home& home, const Config& config) {
  const std::string bytes = wire::pack(config).bytes;
  if (os::read_file(published_file(home)).value_or("") == bytes)
    return {};  // So a full disk can still start.
  return os::write_file(published_file(home), bytes);
}

Result<Config> published_config(const Home& home) {
  const std::string bytes = ORCR_TRY(os::read_file(published_file(home)));
  return wire::unpack<Config>(bytes);
}

}  // namespace orcr
