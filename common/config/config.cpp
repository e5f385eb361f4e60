#include "common/config/config.h"

#include <algorithm>

#include "common/config/settings_file.h"
#include "common/os/process.h"

namespace orcr {
namespace {

bool is_built_in(std::string_view provider) {
  return std::ranges::find(kBuiltInProviders, provider) != kBuiltInProviders.end();
}

bool is_session_name(std::string_view name) {
  const auto is_allowed = [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '.' || each == '_' || each == '-';
  };
  return !name.empty() && name.size() <= 64 && name != "." && name != ".." &&
         std::ranges::all_of(name, is_allowed);
}

std::optional<std::string> first_problem(const Config& config) {
  if (!is_session_name(config.herdr.session))
    return "herdr.session, or ORCR_HERDR_SESSION, must be 1 to 64 letters, digits, '.', '_' or '-'";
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

std::optional<Path> find_herdr(const Config& config) {
  const std::string& given = config.herdr.bin;
  return os::find_program(given.empty() ? os::variable("ORCR_HERDR_BIN").value_or("herdr") : given,
                          os::variable("PATH").value_or(""));
}

std::string chosen_terminal(const Config& config) {
  if (config.terminal != TerminalChoice::auto_) return std::string(name_of(config.terminal));
  return find_herdr(config) ? "herdr" : "tmux";
}

Result<CheckedConfig> read_config(const Home& home) {
  CheckedConfig checked;
  checked.warnings = ORCR_TRY(read_settings(home.config_file(), checked.config));
  if (const auto session = os::variable("ORCR_HERDR_SESSION")) checked.config.herdr.session = *session;
  if (const auto problem = first_problem(checked.config))
    return invalid_settings(home.config_file(), *problem);
  for (const auto& [name, cap] : checked.config.concurrency) {
    if (name != "max" && !is_built_in(name) && !checked.config.providers.contains(name)) {
      checked.warnings.push_back(home.config_file().string() + ": concurrency." + name +
                                 " names no provider; the overall cap is max");
    }
  }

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
